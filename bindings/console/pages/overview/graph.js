// What the diagram shows of an assembly: its parts, and the links between them.

export const SYSTEM_EXCEPTION = 'system.exception';
// Clients may make a thousand subscriptions. The table of destinations has them all.
const MOST_OF_CLIENTS = 8;

/**
 * @typedef {object} Part
 * @property {string} name
 * @property {string} kind
 * @property {string} destination
 * @property {string} [filter]
 * @property {Admin.Destination} status
 */

/** @typedef {{from: string, to: string, style: string}} Link */

/** @param {Admin.Holder[]} subscriptions */
function shownSubscriptions(subscriptions) {
  const ofClients = subscriptions.filter((each) => each.is_of_client);
  // A name that is not durable begins with a tilde, which sorts last.
  ofClients.sort((one, other) => (one.name < other.name ? -1 : 1));
  return [
    ...subscriptions.filter((each) => !each.is_of_client),
    ...ofClients.slice(0, MOST_OF_CLIENTS),
  ];
}

/** @param {Admin.Assembly} assembly */
function linksOf({ exports, components, queues, topics, subscriptions, diversions }) {
  const targets = new Map(
    [...components, ...queues, ...topics].map((each) => [each.name, each.destination]),
  );
  const named = (/** @type {string} */ name) => targets.get(name) ?? '';
  const callers = [...exports.map((each) => ({ ...each, wires: [each.wire] })), ...components];
  return [
    ...callers.flatMap(({ destination, wires }) =>
      wires.map((wire) => ({
        from: destination,
        to: named(wire.target),
        style: wire.is_async ? 'async' : 'sync',
      })),
    ),
    ...subscriptions.flatMap(({ destination, topic, target }) => [
      { from: named(topic), to: destination, style: 'async' },
      { from: destination, to: named(target), style: 'sync' },
    ]),
    ...diversions.map((each) => ({ ...each, style: 'undeliverable' })),
  ];
}

/**
 * The two are read one after the other, so a client's subscription may be in only one of them.
 * @param {Admin.Assembly} assembly
 * @param {Admin.Status} status
 * @returns {{parts: Part[], links: Link[]}}
 */
export function graphOf(assembly, status) {
  const statuses = new Map(status.destinations.map((each) => [each.name, each]));
  if (statuses.get(SYSTEM_EXCEPTION)?.depth === '0') statuses.delete(SYSTEM_EXCEPTION);
  const parts = [
    ...assembly.exports.map((each) => ({ ...each, kind: 'export' })),
    ...assembly.components.map((each) => ({
      ...each,
      kind: each.is_import ? 'import' : 'component',
    })),
    ...assembly.topics.map((each) => ({ ...each, kind: 'topic' })),
    ...shownSubscriptions(assembly.subscriptions).map((each) => ({
      ...each,
      kind: 'subscription',
    })),
    ...assembly.queues.map((each) => ({ ...each, kind: 'queue' })),
  ].flatMap((part) => {
    const own = statuses.get(part.destination);
    return own ? [{ ...part, status: own }] : [];
  });
  const shown = new Set(parts.map((part) => part.destination));
  return {
    parts,
    links: linksOf(assembly).filter(({ from, to }) => shown.has(from) && shown.has(to)),
  };
}
