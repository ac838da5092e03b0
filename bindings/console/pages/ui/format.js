// Numbers and times as text. Times are in UTC, as they are in filters.

const WHOLE = new Intl.NumberFormat('en');
const ROUGH = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

/** @type {[string, number][]} */
const TIME_UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
  ['ms', 1],
];

/** @param {number | string} value */
export function count(value) {
  return WHOLE.format(Number(value));
}

/**
 * @param {number | string} value
 * @param {string} noun
 */
export function counted(value, noun) {
  return `${count(value)} ${noun}${Number(value) === 1 ? '' : 's'}`;
}

/** @param {number | undefined} perSecond Undefined until it has been measured. */
export function rate(perSecond) {
  if (perSecond === undefined) return '–';
  return `${count(perSecond.toFixed(perSecond < 10 ? 1 : 0))}/s`;
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const [unit, size] = TIME_UNITS.find(([, each]) => milliseconds >= each) ?? ['µs', 0.001];
  return `${ROUGH.format(milliseconds / size)} ${unit}`;
}

/**
 * In whole units of a second or more, for what changes while it is read.
 * @param {number} milliseconds
 */
export function roughDuration(milliseconds) {
  const [unit, size] = TIME_UNITS.find(
    ([, each]) => milliseconds >= Math.max(2 * each, 2000) && each > 1,
  ) ?? ['s', 1000];
  return `${Math.round(Math.max(milliseconds, 0) / size)} ${unit}`;
}

/** @param {number | string} timeMs */
export function preciseTime(timeMs) {
  return new Date(Number(timeMs)).toISOString().replace('T', ' ').slice(0, -1);
}

/** @param {number | string} timeMs */
export function time(timeMs) {
  return preciseTime(timeMs).slice(0, -'.000'.length);
}

/**
 * The engine's texts begin in lower case, as they follow "twohop: " in a shell.
 * @param {string} text
 */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Cuts the folders from a frame's file, which push its line out of sight.
 * @param {string} frame
 */
export function shortFrame(frame) {
  return frame.replace(/ at \S*\//, ' at ');
}
