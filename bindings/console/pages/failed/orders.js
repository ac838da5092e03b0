// Counts what an order would do, and carries it out on exactly that.
import { command, read } from '../api/client.js';
import { dryRunPages } from '../api/pages.js';

const MOST_IDS = 256;
const MOST_REFUSALS_KEPT = 20;

/** @typedef {{search: Admin.Search} | {ids: string[], revision?: string}} Target */

/**
 * @typedef {object} Tally
 * @property {number} done
 * @property {number} refused
 * @property {Admin.Refusal[]} refusals The first few.
 * @property {Admin.Change[]} changes Of the first event.
 * @property {Admin.Search} [frozen] Finds what was counted, and nothing that has failed since.
 */

/** @returns {Tally} */
function newTally() {
  return { done: 0, refused: 0, refusals: [], changes: [] };
}

/**
 * @param {Tally} tally
 * @param {Admin.Result} result
 */
function add(tally, result) {
  if (tally.done === 0) tally.changes = result.changes;
  tally.frozen ??= result.frozen;
  tally.done += Number(result.done);
  tally.refused += result.refusals.length;
  tally.refusals = [...tally.refusals, ...result.refusals].slice(0, MOST_REFUSALS_KEPT);
}

/**
 * @param {{ids: string[], revision?: string}} target
 * @param {(part: object) => Promise<Admin.Response>} send
 */
async function tallyIds({ ids, revision }, send) {
  const tally = newTally();
  for (let start = 0; start < ids.length; start = tally.done + tally.refused) {
    const { result } = await send({ ids: ids.slice(start, start + MOST_IDS), revision });
    add(tally, result);
  }
  return tally;
}

/**
 * @param {Admin.Order} order
 * @param {Target} target
 * @param {AbortSignal} signal
 * @param {(soFar: Tally) => void} [onProgress]
 */
export async function dryRun(order, target, signal, onProgress) {
  if ('ids' in target)
    return tallyIds(target, (part) => read({ act: { ...part, order, dry_run: true } }, signal));
  const tally = newTally();
  for await (const { rows } of dryRunPages(order, target.search, signal)) {
    add(tally, rows[0]);
    onProgress?.(tally);
  }
  return tally;
}

/**
 * @param {Admin.Order} order
 * @param {{ids: string[], revision?: string}} target
 */
export function actOnIds(order, target) {
  return tallyIds(target, (part) => command({ act: { ...part, order } }));
}

/**
 * @param {Admin.Order} order
 * @param {Tally} tally Of its dry run.
 * @param {number} perSecond 0 for no limit.
 */
export async function startBatch(order, tally, perSecond) {
  const intervalNs = perSecond > 0 ? Math.round(1e9 / perSecond) : 0;
  const { batch } = await command({
    start_batch: { order, search: tally.frozen, interval_ns: String(intervalNs) },
  });
  return batch;
}
