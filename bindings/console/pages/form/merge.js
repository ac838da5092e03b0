// Carries what an operator has typed over to a newer version of the payload.

/**
 * @param {unknown} value
 * @returns {value is object}
 */
function isObject(value) {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * What `mine` has changed from `base` wins, and the rest is `theirs`. A list counts as one value.
 * @param {unknown} base
 * @param {unknown} mine
 * @param {unknown} theirs
 * @returns {unknown}
 */
export function merge(base, mine, theirs) {
  if (JSON.stringify(base) === JSON.stringify(mine)) return theirs;
  if (!isObject(base) || !isObject(mine) || !isObject(theirs)) return mine;
  const versions = [base, mine, theirs].map((version) => new Map(Object.entries(version)));
  const keys = new Set(versions.flatMap((version) => [...version.keys()]));
  const entries = [...keys].map((key) => [
    key,
    merge(versions[0].get(key), versions[1].get(key), versions[2].get(key)),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
