// Draws the assembly, with the figures of each destination on its node.
import { addressOf } from '../ui/addresses.js';
import { shape, tag } from '../ui/dom.js';
import { count, rate } from '../ui/format.js';
import { toneOf } from '../ui/widgets.js';
import { layOut, NODE_HEIGHT, NODE_WIDTH } from './layout.js';
import { totalsOf } from './rates.js';

const PADDING = 12;
const SMALLEST_SCALE = 0.72;

/** @typedef {import('./layout.js').Point} Point */
/** @typedef {{name: string, kind: string, destination: string}} Part */
/** @typedef {{from: string, to: string, wire: Admin.Wire}} Link */
/** @typedef {import('./rates.js').Rates} Rates */
/** @typedef {{status: Admin.Status, groups: Admin.Groups, rates: Rates}} Figures */

/** @param {Admin.Assembly} assembly */
function graphOf({ exports, components }) {
  /** @type {Part[]} */
  const parts = [
    ...exports.map((each) => ({ ...each, kind: 'export' })),
    ...components.map((each) => ({ ...each, kind: each.is_import ? 'import' : 'component' })),
  ];
  const callers = [...exports.map((each) => ({ ...each, wires: [each.wire] })), ...components];
  const destinations = new Map(components.map((each) => [each.name, each.destination]));
  const links = callers.flatMap(({ destination, wires }) =>
    wires.map((wire) => ({ from: destination, to: destinations.get(wire.target) ?? '', wire })),
  );
  return { parts, links };
}

/** @param {Point[]} points */
function curveThrough(points) {
  const steps = points.slice(1).map(({ x, y }, index) => {
    const middle = (points[index].x + x) / 2;
    return `C${middle} ${points[index].y} ${middle} ${y} ${x} ${y}`;
  });
  return `M${points[0].x} ${points[0].y}${steps.join('')}`;
}

/** @param {Point} place */
function loopAt({ x, y }) {
  return `M${x + NODE_WIDTH - 24} ${y - NODE_HEIGHT / 2}c0 -19 -34 -19 -34 0`;
}

/**
 * @param {Link} link
 * @param {string} path
 */
function drawWire({ from, to, wire }, path) {
  const style = wire.is_async ? 'async' : 'sync';
  return shape(
    'path',
    { class: `wire ${style}`, d: path, 'marker-end': `url(#arrow-${style})` },
    shape('title', '', `${from} to ${to}: ${style}`),
  );
}

/** @param {string} style */
function arrow(style) {
  const traits = {
    id: `arrow-${style}`,
    viewBox: '0 0 8 8',
    refX: 7.5,
    refY: 4,
    orient: 'auto',
    markerWidth: 9,
    markerHeight: 9,
    markerUnits: 'userSpaceOnUse',
  };
  return shape(
    'marker',
    traits,
    shape('path', { class: `arrow ${style}`, d: 'M0 0.5L8 4L0 7.5z' }),
  );
}

/**
 * @param {string} text
 * @param {number} most
 */
function clipped(text, most) {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/**
 * A direct call is counted where its unit of work began, so "0/s" would be wrong for its target.
 * @param {Admin.Destination} destination
 * @param {boolean} isCalledDirectly
 * @param {Figures} figures
 */
function trafficOf(destination, isCalledDirectly, { rates }) {
  const { successes, failures } = totalsOf(destination);
  if (isCalledDirectly && successes + failures + Number(destination.depth) === 0)
    return 'runs in its callers';
  const flow = rates.of(destination.name);
  return `depth ${count(destination.depth)} · ${rate(flow && flow.successes + flow.failures)}`;
}

/**
 * @param {Part} part
 * @param {Figures} figures
 */
function failedAt({ kind, name }, { groups }) {
  const own = groups.groups.filter((group) => kind !== 'export' && group.component === name);
  return own.reduce((sum, group) => sum + Number(group.count), 0);
}

/**
 * @param {string} text
 * @param {string} style
 * @param {number} y
 * @param {number} [x]
 */
function label(text, style, y, x = PADDING) {
  return shape('text', { class: style, x, y }, text);
}

/**
 * @param {Part} part
 * @param {Point} place
 * @param {Link[]} links
 * @param {Figures} figures
 */
function drawNode(part, { x, y }, links, figures) {
  const destination = figures.status.destinations.find(({ name }) => name === part.destination);
  if (!destination) return undefined;
  const { state, error } = destination;
  const isActive = state === 'active';
  const failed = failedAt(part, figures);
  const isCalledDirectly = links.some(({ to, wire }) => to === part.destination && !wire.is_async);
  const traffic = trafficOf(destination, isCalledDirectly, figures);
  const condition = error ? `${state}: ${error}` : state;
  const where =
    part.kind === 'export' ? `destination = '${part.destination}'` : `component = '${part.name}'`;
  const tone = isActive ? failed > 0 && 'bad' : toneOf(state);
  return shape(
    'a',
    {
      href: addressOf('/failed', { where }),
      'data-key': part.destination,
      class: `node ${part.kind} ${tone || 'calm'}`,
    },
    shape(
      'title',
      '',
      `${part.kind} ${part.name}, ${condition}, ${traffic}, ${count(failed)} failed`,
    ),
    shape(
      'g',
      { transform: `translate(${x} ${y - NODE_HEIGHT / 2})` },
      shape('rect', {
        width: NODE_WIDTH,
        height: NODE_HEIGHT,
        rx: part.kind === 'component' ? 7 : 16,
      }),
      label(clipped(part.name, failed > 0 ? 11 : 20), 'name', 21),
      failed > 0 && label(`${count(failed)} failed`, 'failed', 21, NODE_WIDTH - PADDING),
      label(traffic, 'traffic', 39),
      label(isActive ? part.kind : clipped(condition, 29), isActive ? 'kind' : 'state', 55),
    ),
  );
}

/**
 * @param {Admin.Assembly} assembly
 * @param {Figures} figures
 */
export function diagram(assembly, figures) {
  const { parts, links } = graphOf(assembly);
  const { width, height, places, routes } = layOut(
    parts.map((part) => part.destination),
    links,
  );
  const wires = links.map((link, index) =>
    drawWire(link, link.from === link.to ? loopAt(places[link.from]) : curveThrough(routes[index])),
  );
  const nodes = parts.map((part) => drawNode(part, places[part.destination], links, figures));
  const drawing = shape(
    'svg',
    { viewBox: `0 0 ${width} ${height}`, role: 'group', 'aria-label': 'Diagram' },
    shape('defs', '', arrow('sync'), arrow('async')),
    wires,
    nodes,
  );
  const frame = tag('div', 'diagram', drawing);
  frame.style.minWidth = `${width * SMALLEST_SCALE}px`;
  frame.style.maxWidth = `${width}px`;
  return tag('div', 'scroller', frame);
}

export function legend() {
  return [
    ['sync', 'sync: a direct call'],
    ['async', 'async: through a destination'],
  ].map(([style, text]) =>
    tag(
      'span',
      'legend',
      shape(
        'svg',
        { viewBox: '0 0 30 8', 'aria-hidden': 'true' },
        shape('path', { class: `wire ${style}`, d: 'M0 4H30' }),
      ),
      text,
    ),
  );
}
