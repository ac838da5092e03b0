// The browser of monitoring events: what components did, the newest first.
import { observationPages } from '../api/pages.js';
import { placeOf } from '../failed/groups.js';
import { addressOf, traceAddress } from '../ui/addresses.js';
import { tag } from '../ui/dom.js';
import { counted, duration, preciseTime } from '../ui/format.js';
import { PagedList } from '../ui/paged_list.js';
import { payloadView } from '../ui/payload.js';
import { searchField } from '../ui/search_field.js';
import { badge, button, empty, heading, link, panel, table } from '../ui/widgets.js';
import { levelsPanel } from './levels.js';

const EXAMPLES = ["kind = 'failure' AND age < '10m'", "duration > '100ms'", 'attempt > 1'];

/** @param {Admin.Observed} observed */
function detailsCell({ observation, payload }) {
  const size =
    observation.payload_type &&
    `${observation.payload_type}, ${counted(observation.payload_size, 'byte')}`;
  return [
    observation.kind === 'FAILURE' &&
      tag('div', '', `${observation.reason.toLowerCase()}: ${observation.error}`),
    payload
      ? tag('details', '', tag('summary', 'muted', size), payloadView(payload))
      : tag('span', 'muted', size),
  ];
}

/** @param {Admin.Observed[]} rows */
function observationTable(rows) {
  return table(rows, ({ observation }) => observation.number, [
    ['When', ({ observation }) => preciseTime(Number(observation.time_us) / 1000), 'tight muted'],
    [
      'Kind',
      ({ observation }) => badge(observation.is_fault ? 'fault' : observation.kind),
      'tight',
    ],
    ['Where', ({ observation }) => placeOf(observation), 'place'],
    ['Details', detailsCell, 'prose'],
    [
      'Took',
      ({ observation: { duration_ns: took } }) => took !== '0' && duration(Number(took) / 1e6),
      'number',
    ],
    ['Attempt', ({ observation }) => observation.attempt, 'number'],
    [
      'Trace of',
      ({ observation }) =>
        link(traceAddress(observation.trace), observation.message_id || 'a call', 'code'),
      'tight',
    ],
  ]);
}

/** @param {import('../shell/navigation.js').Visit} visit */
export function eventsView(visit) {
  const where = visit.query.get('where') ?? '';
  const search = searchField({
    label: 'Filter',
    value: where,
    examples: EXAMPLES,
    placeholder: 'Filter by kind, component, operation, message, trace, error, duration or time',
    addressOf: (text) => addressOf('/events', { where: text }),
  });
  const list = new PagedList({
    signal: visit.signal,
    tell: search.showError,
    draw: observationTable,
    open: (signal) => observationPages(where, signal),
    drawEmpty: () =>
      where
        ? empty('No monitoring event matches this filter')
        : empty(
            'Nothing has been recorded',
            '“What is recorded” shows which operations leave monitoring events.',
          ),
  });
  const refresh = button('Refresh', () => list.reload(), { class: 'small' });
  const content = [
    heading('Monitoring events'),
    levelsPanel(visit),
    panel('Newest first', refresh, search.node, list.node),
  ];
  return { title: 'Monitoring events', content };
}
