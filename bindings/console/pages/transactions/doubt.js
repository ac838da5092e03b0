// Every transaction is in doubt for a moment, which is no news.

const LONGEST_NORMAL_MS = 5000;

/**
 * All that are in doubt, once the oldest has been so for long.
 * @param {Admin.Status} status
 */
export function overdueCount(status) {
  return Number(status.oldest_in_doubt_ms) > LONGEST_NORMAL_MS ? status.in_doubt : '0';
}
