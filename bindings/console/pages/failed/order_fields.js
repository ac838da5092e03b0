// The fields in which an operator says how events are to change.
import { attempt, read } from '../api/client.js';
import { focusWithin, tag } from '../ui/dom.js';
import { warn } from '../ui/notice.js';
import { button, labelled, options } from '../ui/widgets.js';

/** @param {() => void} onRemoved */
function assignmentFields(onRemoved) {
  /** @type {Set<{field: HTMLInputElement, value: HTMLInputElement}>} */
  const assignments = new Set();
  const rows = tag('div', 'stack');
  const adder = button('Set another field', () => focusWithin(addRow()), { class: 'small' });

  function addRow() {
    const pair = {
      field: tag('input', { placeholder: 'address.city', spellcheck: 'false' }),
      value: tag('input'),
    };
    const row = tag(
      'div',
      'fields',
      labelled('Field', pair.field),
      labelled('New value', pair.value),
      button('Remove', () => {
        assignments.delete(pair);
        row.remove();
        adder.focus();
        onRemoved();
      }),
    );
    assignments.add(pair);
    rows.append(row);
    return row;
  }

  addRow();
  return {
    nodes: [rows, adder],
    read: () =>
      [...assignments]
        .map(({ field, value }) => ({ field: field.value.trim(), value: value.value }))
        .filter(({ field }) => field),
  };
}

/** @param {AbortSignal} signal */
function destinationChoice(signal) {
  const select = tag('select', '', options([['', 'Where it failed']], ''));
  attempt(async () => {
    const { status } = await read({ get_status: {} }, signal);
    select.append(
      ...options(
        status.destinations.filter((each) => !each.is_backout).map(({ name }) => [name, name]),
        '',
      ),
    );
  }, warn);
  return select;
}

/**
 * What can change in a message: fields, its operation, or its whole payload.
 * @param {() => void} onRemoved Told when a row goes, which fires no input event.
 * @param {{payloadJson?: string, beside?: HTMLElement}} [start] `beside` is by the operation.
 */
export function editFields(onRemoved, { payloadJson, beside } = {}) {
  const assignments = assignmentFields(onRemoved);
  const operation = tag('input', { placeholder: 'The same', spellcheck: 'false' });
  const payload = tag('textarea', { rows: 2, spellcheck: 'false' }, payloadJson);
  return {
    nodes: [
      assignments.nodes,
      tag('div', 'fields', beside, labelled('Operation', operation)),
      labelled('A whole new payload, as JSON', payload),
    ],
    read: () => ({
      operation: operation.value.trim(),
      payload_json: payload.value.trim(),
      assignments: assignments.read(),
    }),
  };
}

/**
 * @param {object} plan
 * @param {Admin.Action} plan.action
 * @param {boolean} [plan.redirects] Opens the fields at once.
 * @param {string} [plan.payloadJson]
 * @param {AbortSignal} plan.signal
 * @param {() => void} onRemoved Told when a row goes, which fires no input event.
 * @returns {{node?: HTMLElement, read: () => Admin.Order}}
 */
export function orderFields({ action, redirects, payloadJson, signal }, onRemoved) {
  if (action === 'DISCARD') return { read: () => ({ action }) };
  const destination = destinationChoice(signal);
  const edit = editFields(onRemoved, { payloadJson, beside: labelled('Destination', destination) });
  const force = tag('input', { type: 'checkbox' });
  const node = tag(
    'details',
    { open: action === 'EDIT' || redirects },
    tag('summary', '', 'Change fields, redirect or retype'),
    tag(
      'div',
      'stack',
      edit.nodes,
      action === 'RESUBMIT' &&
        tag('label', 'row', force, 'Force: also requests whose callers have given up'),
    ),
  );
  return {
    node,
    read: () => ({ action, destination: destination.value, ...edit.read(), force: force.checked }),
  };
}
