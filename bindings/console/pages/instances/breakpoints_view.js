// Where instances stop before their handler.

import { attempt, command, read } from '../api/client.js';
import { poll } from '../api/polling.js';
import { instancesAddress } from '../ui/addresses.js';
import { fill, tag } from '../ui/dom.js';
import { announce, commandAndTell } from '../ui/notice.js';
import { patch } from '../ui/patch.js';
import {
  button,
  empty,
  heading,
  labelled,
  link,
  options,
  panel,
  problem,
  table,
  unseen,
} from '../ui/widgets.js';
import { keyText, readComponents } from './names.js';

/**
 * Clearing one for any key or any operation takes the narrower ones along.
 * @param {Admin.Breakpoint} cleared
 * @param {Admin.Breakpoint} other
 */
function covers({ component, key, operation }, other) {
  return (
    component === other.component &&
    (!key || key === other.key) &&
    (!operation || operation === other.operation)
  );
}

/**
 * @param {Admin.Breakpoint} breakpoint
 * @param {Admin.Breakpoint[]} all
 * @param {() => void} refresh
 */
function clearButton(breakpoint, all, refresh) {
  const narrower = all.filter((other) => covers(breakpoint, other)).length - 1;
  const request = { set_breakpoint: { ...breakpoint, clears: true } };
  const success = 'Cleared. An instance that has stopped stays so until it is continued.';
  return button(
    narrower === 0 ? 'Clear' : `Clear, with ${narrower} narrower`,
    () => commandAndTell(request, success).then(refresh),
    { class: 'small' },
  );
}

/**
 * @param {Admin.Breakpoint[]} breakpoints
 * @param {boolean} canAct
 * @param {() => void} refresh
 */
function breakpointTable(breakpoints, canAct, refresh) {
  if (breakpoints.length === 0) return empty('No breakpoint is set');
  const any = () => tag('span', 'muted', 'any');
  return table(breakpoints, (row) => JSON.stringify(row), [
    ['Component', (row) => row.component, 'place'],
    ['Operation', (row) => row.operation || any(), 'place'],
    ['Key', (row) => (row.key ? keyText(row.key) : any())],
    canAct && [unseen('Action'), (row) => clearButton(row, breakpoints, refresh), 'number'],
  ]);
}

/**
 * @param {AbortSignal} signal
 * @param {() => void} refresh
 */
function breakpointForm(signal, refresh) {
  const traits = { placeholder: 'any', autocomplete: 'off', spellcheck: 'false' };
  const component = tag('select', { required: true });
  const operation = tag('input', traits);
  const key = tag('input', traits);
  const error = tag('div', { class: 'field-error', role: 'alert' });

  /** @param {string} text */
  const showError = (text) => fill(error, text);
  attempt(async () => {
    const names = await readComponents(signal);
    fill(
      component,
      options(
        names.map((name) => [name, name]),
        '',
      ),
    );
  }, showError);

  async function set() {
    fill(error);
    await command({
      set_breakpoint: {
        component: component.value,
        operation: operation.value.trim(),
        key: key.value,
      },
    });
    announce('The breakpoint is set.');
    refresh();
  }

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    attempt(set, showError);
  }

  const fields = [
    labelled('Component', component),
    labelled('Operation', operation),
    labelled('Key', key),
  ];
  return tag(
    'form',
    { class: 'search', onsubmit },
    tag('div', 'fields wraps', fields, tag('button', 'primary', 'Set breakpoint')),
    error,
  );
}

/** @param {import('../shell/navigation.js').Visit} visit */
export function breakpointsView({ canAct, signal }) {
  const list = tag('div');

  async function load() {
    const { breakpoints } = await read({ list_breakpoints: '' }, signal);
    patch(list, breakpointTable(breakpoints.breakpoints, canAct, refresh));
  }

  const refresh = poll(signal, load, (text) => patch(list, problem(text)));
  const stopped = link(instancesAddress({ state: 'in_breakpoint' }), 'Instances in a breakpoint →');
  const content = [
    heading('Breakpoints', tag('div', 'row aside', stopped)),
    panel('Before the handler runs', undefined, canAct && breakpointForm(signal, refresh), list),
  ];
  return { title: 'Breakpoints', content };
}
