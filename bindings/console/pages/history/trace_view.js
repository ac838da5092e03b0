// A request as a timeline. Calls of microseconds lie seconds apart, so each unit of work has a
// scale of its own, under a strip that shows where it lies in the whole.
import { read } from '../api/client.js';
import { poll } from '../api/polling.js';
import { eventTable } from '../failed/event_table.js';
import { placeOf } from '../failed/groups.js';
import { addressOf } from '../ui/addresses.js';
import { tag } from '../ui/dom.js';
import { counted, duration, preciseTime } from '../ui/format.js';
import { patch } from '../ui/patch.js';
import { payloadView } from '../ui/payload.js';
import { badge, empty, heading, link, panel } from '../ui/widgets.js';
import { endOf, startOf, unitsOf } from './units.js';

/** @typedef {import('./units.js').Call} Call */
/** @typedef {import('./units.js').Unit} Unit */
/** @typedef {{from: number, to: number}} Stretch In microseconds. */

/**
 * @param {Stretch} part
 * @param {Stretch} whole
 * @param {string} style
 */
function bar(part, whole, style) {
  const scale = 100 / Math.max(whole.to - whole.from, 1);
  const mark = tag('span', `bar ${style}`);
  mark.style.left = `${(part.from - whole.from) * scale}%`;
  mark.style.width = `${(part.to - part.from) * scale}%`;
  return tag('div', 'track', mark);
}

/** @param {Call} call */
function toneOfCall({ outcome }) {
  if (!outcome) return 'plain';
  return { exit: 'good', fault: 'warning' }[outcome] ?? 'bad';
}

/**
 * @param {Call} call
 * @param {Stretch} unit
 */
function callRow(call, unit) {
  const name = tag('div', 'call-name', placeOf(call));
  name.style.setProperty('--depth', String(call.depth - 1));
  const to = call.outcome ? call.startUs + (call.durationUs ?? 0) : unit.to;
  const details = [
    call.error && tag('div', 'prose', call.error),
    call.payloads.map((payload) =>
      tag('details', '', tag('summary', 'muted', 'Payload'), payloadView(payload)),
    ),
  ];
  return tag(
    'li',
    'call',
    name,
    bar({ from: call.startUs, to }, unit, toneOfCall(call)),
    tag('div', 'number', call.durationUs === undefined ? '–' : duration(call.durationUs / 1000)),
    tag('div', '', badge(call.outcome ?? 'exit not recorded')),
    tag('div', 'call-details', ...details),
  );
}

/**
 * @param {Unit} unit
 * @param {Unit | undefined} previous
 * @param {Stretch} whole
 */
function unitBlock(unit, previous, whole) {
  const own = { from: startOf(unit), to: endOf(unit) };
  const gapUs = previous ? own.from - endOf(previous) : 0;
  return tag(
    'li',
    'unit',
    tag(
      'div',
      'call unit-title',
      tag('h3', 'prose', unit.destination),
      bar(own, whole, 'busy'),
      tag('div', 'number muted', `+${duration((own.from - whole.from) / 1000)}`),
      tag('div', 'muted', gapUs > 0 && `${duration(gapUs / 1000)} later`),
      tag('div', 'muted', `Attempt ${unit.attempt} of `, tag('span', 'code', unit.message)),
    ),
    tag(
      'ol',
      '',
      unit.calls.map((call) => callRow(call, own)),
    ),
  );
}

/** @param {Unit[]} units */
function timelinePanel(units) {
  if (units.length === 0) {
    return panel(
      'Timeline',
      undefined,
      empty('Nothing is recorded of this request', [
        'It may be too old, or its components may leave no ',
        link('/events', 'monitoring events'),
        '.',
      ]),
    );
  }
  const whole = { from: startOf(units[0]), to: Math.max(...units.map(endOf)) };
  const length = duration((whole.to - whole.from) / 1000);
  const start = preciseTime(whole.from / 1000);
  const summary = `${counted(units.length, 'unit')} of work in ${length}, from ${start}`;
  return panel(
    'Timeline',
    tag('span', 'muted', summary),
    tag(
      'div',
      'scroller',
      tag(
        'ol',
        'timeline',
        units.map((unit, index) => unitBlock(unit, units[index - 1], whole)),
      ),
    ),
    tag(
      'footer',
      '',
      'A thin strip places a unit of work in the whole request. ',
      'The bars of its calls have a scale of their own.',
    ),
  );
}

/** @param {import('../shell/navigation.js').Visit} visit */
export function traceView({ id, signal }) {
  const tools = tag('div', 'row aside');
  const body = tag('div', 'sections');

  async function load() {
    const { trace } = await read({ show_trace: id }, signal);
    patch(
      tools,
      link(addressOf('/events', { where: `trace = '${trace.id}'` }), 'Its monitoring events →'),
    );
    patch(
      body,
      trace.is_cut &&
        tag('p', 'callout warning', 'This trace is long. Only its beginning is shown.'),
      timelinePanel(unitsOf(trace)),
      trace.events.length > 0 &&
        panel(
          'Failed events of this request',
          undefined,
          eventTable(trace.events, { showsState: true }),
        ),
    );
  }

  poll(signal, load, (text) =>
    patch(body, tag('div', 'panel', empty('This trace cannot be shown', text))),
  );
  return {
    title: `Trace ${id}`,
    content: [heading(['Trace ', tag('span', 'code', id)], tools), body],
  };
}
