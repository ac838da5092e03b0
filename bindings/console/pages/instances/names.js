// How the pages name an instance: by its component and its key.

import { read } from '../api/client.js';
import { instanceAddress } from '../ui/addresses.js';
import { tag } from '../ui/dom.js';
import { link } from '../ui/widgets.js';

/** @typedef {[name: string, value: import('../ui/dom.js').Content]} Fact */

/** @param {string} destination */
export function componentOf(destination) {
  return destination.replace(/^component\./, '');
}

/** @param {string} key */
export function keyText(key) {
  return key ? tag('span', 'code key', key) : tag('em', '', 'empty key');
}

/**
 * The names of the components that have instances.
 * @param {AbortSignal} signal
 */
export async function readComponents(signal) {
  const { status } = await read({ get_status: {} }, signal);
  return status.destinations
    .filter((each) => each.has_instances)
    .map(({ name }) => componentOf(name));
}

/**
 * The key of a message or a failed event, which leads to its instance where there are such.
 * @param {{destination: string, key: string}} message
 * @param {AbortSignal} signal
 * @returns {Promise<Fact>}
 */
export async function readKeyFact({ destination, key }, signal) {
  const component = componentOf(destination);
  if (key && (await readComponents(signal)).includes(component))
    return ['Instance', link(instanceAddress({ component, key }), keyText(key))];
  return ['Key', key && keyText(key)];
}
