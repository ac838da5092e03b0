// The address of each view.

/**
 * @param {string} path
 * @param {Record<string, string | undefined>} query What is empty is left out.
 */
export function addressOf(path, query) {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given)}`;
}

/** @param {string} id */
export function eventAddress(id) {
  return `/failed/${encodeURIComponent(id)}`;
}

/** @param {string} id Of a trace, a message or a failed event. */
export function traceAddress(id) {
  return `/traces/${encodeURIComponent(id)}`;
}

/** @param {string} group */
export function groupAddress(group) {
  return addressOf('/failed', { group });
}

/** @param {string} where A subject, or a batch's id. */
export function auditAddress(where) {
  return addressOf('/audit', { where });
}

/**
 * A destination's name has a dot, which in a path would make it a file's.
 * @param {string} destination
 * @param {string} [where]
 */
export function messagesAddress(destination, where) {
  return addressOf('/messages', { destination, where });
}

/**
 * @param {string} destination
 * @param {string} id
 */
export function messageAddress(destination, id) {
  return addressOf(`/messages/${encodeURIComponent(id)}`, { destination });
}

/** @param {{component?: string, state?: string, key?: string}} search */
export function instancesAddress(search) {
  return addressOf('/instances', search);
}

/** @param {{component: string, key: string, id?: string}} name With no id, the present one. */
export function instanceAddress({ component, key, id }) {
  return addressOf(`/instances/${encodeURIComponent(component)}`, { key, id });
}
