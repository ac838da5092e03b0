// The table of destinations, where they are paused and resumed, and which leads to their messages.
import { messagesAddress } from '../ui/addresses.js';
import { tag } from '../ui/dom.js';
import { count, rate, roughDuration, time } from '../ui/format.js';
import { commandAndTell } from '../ui/notice.js';
import { badge, button, link, panel, table, unseen } from '../ui/widgets.js';

/** @param {string} text Zeros recede, so that the other figures stand out. */
function figure(text) {
  return tag('span', /[1-9]/.test(text) ? '' : 'muted', text);
}

/** @param {Admin.Destination} destination */
function remarkOn({ error, opens_at_ms: opening, broker }) {
  if (opening !== '0') return `until ${time(opening)} UTC`;
  if (error || !broker || broker.depth === '0') return error;
  return `${count(broker.depth)} more at the broker`;
}

/**
 * @param {string | undefined} name Undefined for all.
 * @param {boolean} resumes
 * @param {() => void} refresh
 */
function pauseButton(name, resumes, refresh) {
  const verb = resumes ? 'Resume' : 'Pause';
  const pause = name ? { destinations: [name], resumes } : { all: true, resumes };
  const success = `${verb}d ${name ?? 'all destinations'}.`;
  return button(
    name ? verb : `${verb} all`,
    () => commandAndTell({ pause }, success).then(refresh),
    { class: 'small', 'aria-label': name && `${verb} ${name}` },
  );
}

/**
 * @param {Admin.Status} status
 * @param {import('./rates.js').Rates} rates
 * @param {boolean} canAct
 * @param {() => void} refresh
 */
export function destinationsPanel(status, rates, canAct, refresh) {
  const tools = canAct && [
    pauseButton(undefined, false, refresh),
    pauseButton(undefined, true, refresh),
  ];
  return panel(
    'Destinations',
    tools,
    table(status.destinations, (row) => row.name, [
      ['Destination', (row) => link(messagesAddress(row.name), row.name), 'tight'],
      ['State', (row) => [badge(row.state), ' ', tag('span', 'muted', remarkOn(row))]],
      ['Depth', (row) => figure(count(row.depth)), 'number'],
      [
        'Oldest',
        (row) =>
          figure(
            row.depth === '0' || row.is_backout ? '–' : roughDuration(Number(row.oldest_age_ms)),
          ),
        'number',
      ],
      ['In flight', (row) => figure(count(row.in_flight)), 'number'],
      ['Retrying', (row) => figure(count(row.retrying)), 'number'],
      ['Scheduled', (row) => figure(count(row.scheduled)), 'number'],
      ['Awaiting order', (row) => figure(count(row.awaiting_order)), 'number'],
      ['Succeeding', (row) => figure(rate(rates.of(row.name)?.successes)), 'number'],
      ['Failing', (row) => figure(rate(rates.of(row.name)?.failures)), 'number'],
      ['Completed', (row) => figure(count(row.completed)), 'number'],
      ['Discarded', (row) => figure(count(row.discarded)), 'number'],
      ['Consumers', (row) => figure(row.is_for_clients ? count(row.consumers) : '–'), 'number'],
      canAct && [
        unseen('Action'),
        (row) => !row.is_backout && pauseButton(row.name, row.state === 'paused', refresh),
        'number',
      ],
    ]),
  );
}
