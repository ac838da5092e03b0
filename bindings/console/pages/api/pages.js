// The lists that come by the page. Each yields its rows, which may be none although more follow.
import { read, rest } from './client.js';

export const PAGE_SIZE = 50;

/**
 * @template Row
 * @typedef {AsyncGenerator<{rows: Row[], isLast: boolean, remark?: string}, void>} Pages
 */

/**
 * @template Row
 * @param {object} start
 * @param {(cursor: object) => object} requestAt
 * @param {(response: Admin.Response) => [Row[], object | undefined]} unpack
 * @param {AbortSignal} signal
 * @returns {Pages<Row>}
 */
async function* pagesOf(start, requestAt, unpack, signal) {
  for (let cursor = start; ;) {
    const response = await read(requestAt(cursor), signal);
    const [rows, next] = unpack(response);
    yield { rows, isLast: !next, remark: response.remark };
    if (!next) return;
    cursor = next;
    await rest(Number(response.rest_ms), signal);
  }
}

/**
 * @param {Admin.Search} start
 * @param {AbortSignal} signal
 */
export function eventPages(start, signal) {
  return pagesOf(
    start,
    (search) => ({ list_events: { search, page_size: PAGE_SIZE } }),
    ({ events }) => [events.events, events.next],
    signal,
  );
}

/**
 * @param {string} where
 * @param {AbortSignal} signal
 */
export function observationPages(where, signal) {
  return pagesOf(
    { where, page_size: PAGE_SIZE },
    (browse) => ({ list_observations: browse }),
    ({ observations }) => [observations.observations, observations.next],
    signal,
  );
}

/**
 * @param {string} where
 * @param {AbortSignal} signal
 */
export function auditPages(where, signal) {
  return pagesOf(
    { where, page_size: PAGE_SIZE },
    (browse) => ({ list_audit: browse }),
    ({ audit }) => [audit.entries, audit.next],
    signal,
  );
}

/**
 * @param {Admin.Order} order
 * @param {Admin.Search} start
 * @param {AbortSignal} signal
 */
export function dryRunPages(order, start, signal) {
  return pagesOf(
    start,
    (search) => ({ act: { order, search, dry_run: true } }),
    ({ result }) => [[result], result.next],
    signal,
  );
}

/**
 * @param {Admin.Selection} start
 * @param {{detail?: 'WHOLE' | 'SAVED', reveal?: boolean}} manner
 * @param {AbortSignal} signal
 */
export function messagePages(start, manner, signal) {
  return pagesOf(
    start,
    (selection) => ({ list_messages: { ...manner, selection, page_size: PAGE_SIZE } }),
    ({ messages }) => [messages.messages, messages.next],
    signal,
  );
}

/**
 * @param {Admin.InstanceSearch} start
 * @param {AbortSignal} signal
 */
export function instancePages(start, signal) {
  return pagesOf(
    { ...start, page_size: PAGE_SIZE },
    (search) => ({ list_instances: search }),
    ({ instances }) => [instances.instances, instances.next],
    signal,
  );
}
