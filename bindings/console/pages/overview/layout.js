// Places a graph in columns from left to right. A wire that closes a cycle is laid out backwards,
// and one that passes a column gets a lane there, so that no wire runs behind a node.

export const NODE_WIDTH = 188;
export const NODE_HEIGHT = 66;
const LANE_HEIGHT = 4;
const COLUMN_GAP = 60;
const ROW_GAP = 18;
const MARGIN = 20;
const SWEEPS = 4;

/** @typedef {{from: string, to: string}} Edge */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {column: number, height: number, left: Slot[], right: Slot[]}} Slot */

/**
 * Sorts the nodes so that every edge leads onward, but for those that close a cycle.
 * @param {string[]} ids
 * @param {Edge[]} edges
 */
function inFlowOrder(ids, edges) {
  const seen = new Set();
  /** @type {string[]} */
  const order = [];
  /** @param {string} id */
  function visit(id) {
    if (seen.has(id)) return;
    seen.add(id);
    for (const edge of edges.filter(({ from }) => from === id)) visit(edge.to);
    order.unshift(id);
  }
  ids.forEach(visit);
  return order;
}

/**
 * @param {number} column
 * @param {number} height
 * @returns {Slot}
 */
function newSlot(column, height) {
  return {
    column,
    height,
    x: MARGIN + column * (NODE_WIDTH + COLUMN_GAP),
    y: 0,
    left: [],
    right: [],
  };
}

/**
 * Each node stands one column beyond the furthest of those that lead to it.
 * @param {string[]} ids
 * @param {Edge[]} edges
 */
function slotsOf(ids, edges) {
  /** @type {Record<string, Slot>} */
  const slots = {};
  for (const id of inFlowOrder(ids, edges)) {
    const callers = edges.filter(({ from, to }) => to === id && from in slots);
    slots[id] = newSlot(
      Math.max(0, ...callers.map(({ from }) => slots[from].column + 1)),
      NODE_HEIGHT,
    );
  }
  return slots;
}

/**
 * Joins two nodes from left to right, with a lane in each column between them.
 * @param {Slot[]} ends
 */
function chainOf(ends) {
  const [first, last] = ends.toSorted((one, other) => one.column - other.column);
  const chain = [first];
  for (let column = first.column + 1; column <= last.column; column++) {
    const previous = chain[chain.length - 1];
    const slot = column === last.column ? last : newSlot(column, LANE_HEIGHT);
    previous.right.push(slot);
    slot.left.push(previous);
    chain.push(slot);
  }
  return chain;
}

/** @param {Slot[]} column */
function heightOf(column) {
  return column.reduce((sum, slot) => sum + slot.height + ROW_GAP, -ROW_GAP);
}

/**
 * Sorts a column by where its neighbours on one side are, which undoes most crossings.
 * @param {Slot[]} column
 * @param {'left' | 'right'} side
 * @param {number} height Of the whole.
 */
function arrange(column, side, height) {
  /** @param {Slot} slot */
  const pull = (slot) =>
    slot[side].length === 0
      ? slot.y
      : slot[side].reduce((sum, { y }) => sum + y, 0) / slot[side].length;
  column.sort((one, other) => pull(one) - pull(other));
  let top = (height - heightOf(column)) / 2;
  for (const slot of column) {
    slot.y = top + slot.height / 2;
    top += slot.height + ROW_GAP;
  }
}

/**
 * The wires on one side of a node are spread along it, so that their arrows stay apart.
 * @param {Slot[][]} chains
 * @param {Slot[]} chain
 * @param {number} index
 * @param {1 | -1} step Towards the side.
 * @returns {Point}
 */
function portOf(chains, chain, index, step) {
  const slot = chain[index];
  const x = slot.x + (step > 0 ? NODE_WIDTH : 0);
  if (slot.height === LANE_HEIGHT) return { x, y: slot.y };
  const [end, neighbour] = step > 0 ? [0, 1] : [-1, -2];
  const sharers = chains.filter((each) => each.length > 1 && each.at(end) === slot);
  sharers.sort((one, other) => (one.at(neighbour)?.y ?? 0) - (other.at(neighbour)?.y ?? 0));
  const share = (sharers.indexOf(chain) + 1) / (sharers.length + 1);
  return { x, y: slot.y + (share - 0.5) * NODE_HEIGHT };
}

/**
 * @param {Slot[][]} chains
 * @param {Slot[]} chain
 */
function pointsOf(chains, chain) {
  return chain
    .slice(1)
    .flatMap((_, index) => [portOf(chains, chain, index, 1), portOf(chains, chain, index + 1, -1)]);
}

/**
 * @param {string[]} ids Those at which messages enter come first.
 * @param {Edge[]} edges
 * @returns {{width: number, height: number, places: Record<string, Point>, routes: Point[][]}}
 * A place is the middle of a node's left side. A route has no points if it leads to its own node.
 */
export function layOut(ids, edges) {
  const slots = slotsOf(ids, edges);
  const chains = edges.map(({ from, to }) => chainOf([slots[from], slots[to]]));
  const all = new Set([...ids.map((id) => slots[id]), ...chains.flat()]);
  const columns = [...Map.groupBy(all, (slot) => slot.column)]
    .sort(([one], [other]) => one - other)
    .map(([, column]) => column);
  const height = Math.max(0, ...columns.map(heightOf)) + 2 * MARGIN;
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const column of columns.toReversed()) arrange(column, 'right', height);
    for (const column of columns) arrange(column, 'left', height);
  }
  const routes = edges.map(({ from }, index) => {
    const points = pointsOf(chains, chains[index]);
    return chains[index][0] === slots[from] ? points : points.reverse();
  });
  const width = columns.length * (NODE_WIDTH + COLUMN_GAP) - COLUMN_GAP + 2 * MARGIN;
  return { width, height, places: slots, routes };
}
