// Counts what a move or a deletion would do, and carries it out on no more than that.
import { command, read, rest } from '../api/client.js';

const MOST_IDS = 256;
const MOST_REFUSALS_KEPT = 20;

/** @typedef {{action: Admin.MessageAction, destination: string, edit: object}} Order */

/**
 * @typedef {object} Tally
 * @property {number} done
 * @property {number} refused
 * @property {Admin.Refusal[]} refusals The first few.
 * @property {string} remark
 * @property {Admin.Selection[]} frozen They reach nothing that has arrived since.
 */

/** @typedef {{signal: AbortSignal, onProgress: (soFar: Tally) => void}} Watcher */

/**
 * @param {Admin.Selection[]} selections
 * @param {(selection: Admin.Selection) => Promise<Admin.Response>} send
 * @param {Watcher} watcher
 */
async function tallyPages(selections, send, { signal, onProgress }) {
  /** @type {Tally} */
  const tally = { done: 0, refused: 0, refusals: [], remark: '', frozen: [] };
  for (const [index, first] of selections.entries()) {
    /** @type {Admin.Selection | undefined} */
    let selection = first;
    while (selection) {
      const response = await send(selection);
      const { done, refusals, frozen, next } = response.message_result;
      if (frozen) tally.frozen[index] ??= frozen;
      tally.remark ||= response.remark;
      tally.done += Number(done);
      tally.refused += refusals.length;
      tally.refusals = [...tally.refusals, ...refusals].slice(0, MOST_REFUSALS_KEPT);
      onProgress(tally);
      selection = next;
      await rest(Number(response.rest_ms), signal);
    }
  }
  return tally;
}

/** @param {Admin.Selection} selection */
function partsOf(selection) {
  const { ids } = selection;
  if (!ids) return [selection];
  return Array.from({ length: Math.ceil(ids.length / MOST_IDS) }, (_, part) => ({
    ...selection,
    ids: ids.slice(part * MOST_IDS, (part + 1) * MOST_IDS),
  }));
}

/**
 * @param {Order} order
 * @param {Admin.Selection} whole
 * @param {Watcher} watcher
 */
export function dryRun(order, whole, watcher) {
  return tallyPages(
    partsOf(whole),
    (selection) =>
      read({ act_on_messages: { ...order, selection, dry_run: true } }, watcher.signal),
    watcher,
  );
}

/**
 * @param {Order} order
 * @param {Tally} counted Of its dry run.
 * @param {Watcher} watcher
 */
export function carryOut(order, counted, watcher) {
  return tallyPages(
    counted.frozen,
    (selection) => command({ act_on_messages: { ...order, selection } }),
    watcher,
  );
}
