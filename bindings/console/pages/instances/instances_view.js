// The instances: a search by component, state and key.

import { attempt } from '../api/client.js';
import { instancePages } from '../api/pages.js';
import { navigate } from '../shell/navigation.js';
import { instanceAddress, instancesAddress } from '../ui/addresses.js';
import { fill, tag } from '../ui/dom.js';
import { capitalised, count, time } from '../ui/format.js';
import { PagedList } from '../ui/paged_list.js';
import { button, empty, heading, labelled, link, options, panel, table } from '../ui/widgets.js';
import { keyText, readComponents } from './names.js';
import { stateBadge, STATES, STOPPED_STATES } from './states.js';

/** @typedef {{component: string, state: string, key: string}} Search */

/**
 * The engine searches for one state at a time.
 * @param {Search} search
 * @param {AbortSignal} signal
 * @returns {import('../api/pages.js').Pages<Admin.Instance>}
 */
async function* stoppedPages(search, signal) {
  for (const state of STOPPED_STATES) {
    for await (const { rows, isLast } of instancePages({ ...search, state }, signal))
      yield { rows, isLast: isLast && state === STOPPED_STATES.at(-1) };
  }
}

/**
 * @param {Search} search
 * @param {AbortSignal} signal
 */
function pagesFor(search, signal) {
  if (search.state === 'stopped') return stoppedPages(search, signal);
  return instancePages(
    search.state === 'all' ? { ...search, state: '', has_ended_too: true } : search,
    signal,
  );
}

/** @param {Admin.Instance[]} instances */
function instanceTable(instances) {
  return table(instances, ({ id }) => id, [
    ['Key', (row) => link(instanceAddress(row), keyText(row.key)), 'place'],
    ['Component', (row) => row.component, 'tight'],
    ['State', stateBadge, 'tight'],
    ['Error', (row) => tag('div', 'clamped', row.error), 'prose'],
    ['Started at', (row) => time(row.started_ms), 'tight muted'],
    ['Last step at', (row) => row.stepped_ms !== '0' && time(row.stepped_ms), 'tight muted'],
    ['Steps', (row) => count(row.steps), 'number'],
  ]);
}

/** @param {string} chosen */
function stateOptions(chosen) {
  return [
    ...options(
      [
        ['', 'All but the completed and terminated'],
        ['stopped', 'Waiting for an operator'],
        ['all', 'All'],
      ],
      chosen,
    ),
    ...options(
      STATES.map((state) => [state, capitalised(state.replaceAll('_', ' '))]),
      chosen,
    ),
  ];
}

/**
 * @param {Search} search
 * @param {AbortSignal} signal
 */
function searchForm(search, signal) {
  /** @param {string[]} names */
  const componentOptions = (names) =>
    options(
      [...new Set(['', ...names, search.component])].map((name) => [name, name || 'All']),
      search.component,
    );
  const component = tag('select', { id: 'component' }, componentOptions([]));
  const state = tag('select', { id: 'state' }, stateOptions(search.state));
  const key = tag('input', {
    id: 'where',
    type: 'search',
    value: search.key,
    autocomplete: 'off',
    spellcheck: 'false',
  });
  const error = tag('div', { class: 'field-error', role: 'alert' });

  /** @param {string} text */
  const showError = (text) => fill(error, text);
  attempt(async () => fill(component, componentOptions(await readComponents(signal))), showError);

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    navigate(instancesAddress({ component: component.value, state: state.value, key: key.value }));
  }

  const fields = [
    labelled('Component', component),
    labelled('State', state),
    labelled('Whole key', key),
  ];
  const node = tag(
    'form',
    { class: 'search', role: 'search', onsubmit },
    tag('div', 'fields wraps', fields, tag('button', { id: 'search' }, 'Search')),
    error,
  );
  return { node, showError };
}

/** @param {import('../shell/navigation.js').Visit} visit */
export function instancesView({ query, signal }) {
  const search = {
    component: query.get('component') ?? '',
    state: query.get('state') ?? '',
    key: query.get('key') ?? '',
  };
  const form = searchForm(search, signal);
  const list = new PagedList({
    signal,
    tell: form.showError,
    open: (searching) => pagesFor(search, searching),
    draw: instanceTable,
    drawEmpty: () =>
      empty(search.state || search.key ? 'No instance matches' : 'No instance is under way'),
  });
  const refresh = button('Refresh', () => list.reload(), { class: 'small' });
  const content = [
    heading('Instances', tag('div', 'row aside', link('/breakpoints', 'Breakpoints →'))),
    panel('Search', refresh, form.node, list.node),
  ];
  return { title: 'Instances', content };
}
