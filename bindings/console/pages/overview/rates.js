// Turns the meters, which only count, into rates.

const WINDOW_MS = 5000;

/** @typedef {{successes: number, failures: number}} Flow */

/**
 * @param {Admin.Destination} destination
 * @returns {Flow}
 */
export function totalsOf({ meter }) {
  const failures = (meter?.failures ?? []).reduce((sum, each) => sum + Number(each), 0);
  return { successes: Number(meter?.successes ?? 0), failures };
}

export class Rates {
  /** @type {{timeMs: number, totals: Map<string, Flow>}[]} */
  #samples = [];

  /** @param {Admin.Status} status */
  add(status) {
    const timeMs = Number(status.time_ms);
    const totals = new Map(status.destinations.map((each) => [each.name, totalsOf(each)]));
    this.#samples = this.#samples.filter((sample) => timeMs - sample.timeMs <= WINDOW_MS);
    this.#samples.push({ timeMs, totals });
  }

  /**
   * @param {string} name A destination's.
   * @returns {Flow | undefined} For each second. Undefined until there are two samples.
   */
  of(name) {
    const first = this.#samples[0];
    const last = this.#samples[this.#samples.length - 1];
    const before = first.totals.get(name);
    const after = last.totals.get(name);
    const seconds = (last.timeMs - first.timeMs) / 1000;
    if (!before || !after || seconds <= 0) return undefined;
    // A restart sets the meters back.
    return {
      successes: Math.max(after.successes - before.successes, 0) / seconds,
      failures: Math.max(after.failures - before.failures, 0) / seconds,
    };
  }
}
