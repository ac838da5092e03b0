// Draws the assembly, with the figures of each destination on its node.
import { addressOf, messagesAddress } from '../ui/addresses.js';
import { shape, tag } from '../ui/dom.js';
import { count, counted, rate } from '../ui/format.js';
import { toneOf } from '../ui/widgets.js';
import { graphOf } from './graph.js';
import { layOut, NODE_HEIGHT, NODE_WIDTH } from './layout.js';
import { totalsOf } from './rates.js';

const PADDING = 12;
const SMALLEST_SCALE = 0.72;
const HOLDERS = ['queue', 'topic', 'subscription'];

/** @typedef {import('./layout.js').Point} Point */
/** @typedef {import('./graph.js').Part} Part */
/** @typedef {import('./graph.js').Link} Link */
/** @typedef {import('./rates.js').Rates} Rates */
/** @typedef {{status: Admin.Status, groups: Admin.Groups, rates: Rates}} Figures */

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
function drawWire({ from, to, style }, path) {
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
  if (destination.is_for_clients)
    return `depth ${count(destination.depth)} · ${counted(destination.consumers, 'consumer')}`;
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
  const own = groups.groups.filter(
    (group) => kind !== 'export' && kind !== 'subscription' && group.component === name,
  );
  return own.reduce((sum, group) => sum + Number(group.count), 0);
}

/** @param {Part} part */
function addressOfPart({ kind, name, destination }) {
  if (HOLDERS.includes(kind)) return messagesAddress(destination);
  const where = kind === 'export' ? `destination = '${destination}'` : `component = '${name}'`;
  return addressOf('/failed', { where });
}

/** @param {Part} part */
function cornerOf({ kind }) {
  if (HOLDERS.includes(kind)) return 1;
  return kind === 'component' ? 7 : 16;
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
  const destination = part.status;
  const { state, error } = destination;
  const isActive = state === 'active';
  const failed = failedAt(part, figures);
  const isCalledDirectly = links.some(
    ({ to, style }) => to === part.destination && style === 'sync',
  );
  const traffic = trafficOf(destination, isCalledDirectly, figures);
  const condition = error ? `${state}: ${error}` : state;
  const kind = part.filter ? `${part.kind}: ${part.filter}` : part.kind;
  const tone = isActive ? failed > 0 && 'bad' : toneOf(state);
  return shape(
    'a',
    {
      href: addressOfPart(part),
      'data-key': part.destination,
      class: `node ${part.kind} ${tone || 'calm'}`,
    },
    shape(
      'title',
      '',
      `${part.kind} ${part.name}, ${condition}, ${traffic}, ${count(failed)} failed`,
      part.filter && `, filter ${part.filter}`,
    ),
    shape(
      'g',
      { transform: `translate(${x} ${y - NODE_HEIGHT / 2})` },
      shape('rect', { width: NODE_WIDTH, height: NODE_HEIGHT, rx: cornerOf(part) }),
      label(clipped(part.name, failed > 0 ? 11 : 20), 'name', 21),
      failed > 0 && label(`${count(failed)} failed`, 'failed', 21, NODE_WIDTH - PADDING),
      label(traffic, 'traffic', 39),
      label(clipped(isActive ? kind : condition, 29), isActive ? 'kind' : 'state', 55),
    ),
  );
}

/**
 * @param {Admin.Assembly} assembly
 * @param {Figures} figures
 */
export function diagram(assembly, figures) {
  const { parts, links } = graphOf(assembly, figures.status);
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
    shape('defs', '', arrow('sync'), arrow('async'), arrow('undeliverable')),
    wires,
    nodes,
  );
  const frame = tag('div', 'diagram', drawing);
  frame.style.minWidth = `${width * SMALLEST_SCALE}px`;
  frame.style.maxWidth = `${width}px`;
  return tag('div', 'scroller', frame);
}

/** @param {Admin.Assembly} assembly */
export function legend({ diversions }) {
  const styles = [
    ['sync', 'sync: a direct call'],
    ['async', 'async: through a destination'],
  ];
  if (diversions.length > 0) styles.push(['undeliverable', 'what cannot be delivered']);
  return styles.map(([style, text]) =>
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
