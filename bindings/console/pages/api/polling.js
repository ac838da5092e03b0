// Keeps a part of the page up to date.
import { attempt } from './client.js';

const INTERVAL_MS = 1000;

/**
 * Runs `work` now and then every second, one run at a time, until `signal` aborts.
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} work
 * @param {(text: string) => void} tell Takes a refusal.
 * @returns {() => void} Brings the next run forward.
 */
export function poll(signal, work, tell) {
  let wake = () => {};
  async function repeat() {
    while (!signal.aborted) {
      const woken = new Promise((resolve) => {
        wake = () => resolve(undefined);
      });
      await attempt(work, tell);
      setTimeout(wake, INTERVAL_MS);
      await woken;
    }
  }
  repeat();
  return () => wake();
}
