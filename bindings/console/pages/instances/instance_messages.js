// The messages that wait for an instance or that it has left, and why each waits.

import { messagePages } from '../api/pages.js';
import { messageAddress } from '../ui/addresses.js';
import { tag } from '../ui/dom.js';
import { time } from '../ui/format.js';
import { badge, link, table } from '../ui/widgets.js';
import { hasEnded } from './states.js';

/** @type {Record<string, string | undefined>} */
const REASONS = {
  ready: 'It waits for a worker.',
  in_process: 'A worker has it, and has not begun.',
  consumed: 'Its handler is running.',
  awaiting_order: 'Its turn has not come.',
  scheduled: 'The service window is closed.',
  suspended: 'The instance is suspended.',
  suspended_not_resumable: 'The instance cannot be resumed.',
};

/**
 * @param {Admin.Instance} instance
 * @returns {Admin.Selection}
 */
export function selectionOf({ destination, key, id }) {
  return { destination, key, instance: id };
}

/**
 * The first few, in the order of their turns.
 * @param {Admin.Instance} instance
 * @param {number} limit
 * @param {{detail?: 'WHOLE'}} manner
 * @param {AbortSignal} signal
 */
export async function readMessages(instance, limit, manner, signal) {
  const messages = [];
  const selection = { ...selectionOf(instance), limit: String(limit) };
  for await (const { rows } of messagePages(selection, manner, signal)) messages.push(...rows);
  return messages;
}

/**
 * @param {Admin.Message} message
 * @param {Admin.Instance} instance
 */
function reasonFor({ state, due_ms: due, error }, instance) {
  if (hasEnded(instance)) return 'The instance has ended without it.';
  if (instance.state === 'in_breakpoint') return 'The instance is in a breakpoint.';
  return state === 'awaiting_retry'
    ? `It is tried again at ${time(due)}, after: ${error}`
    : REASONS[state];
}

/**
 * @param {Admin.Message[]} messages
 * @param {Admin.Instance} instance
 */
export function messageTable(messages, instance) {
  // What an instance has left is on no destination, and so has no page.
  const idCell = (/** @type {Admin.Message} */ { destination, id }) =>
    hasEnded(instance)
      ? tag('span', 'code', id)
      : link(messageAddress(destination, id), id, 'code');
  return table(messages, ({ id }) => id, [
    ['Message', idCell, 'tight'],
    ['Operation', (message) => message.operation, 'place'],
    ['State', (message) => badge(message.state), 'tight'],
    ['Why it waits', (message) => tag('div', 'clamped', reasonFor(message, instance)), 'prose'],
    ['Arrived at', (message) => time(message.time_ms), 'tight muted'],
    ['Attempts', (message) => message.attempts, 'number'],
  ]);
}
