// Which view each path has.
import { eventView } from '../event/event_view.js';
import { batchesView } from '../failed/batches_view.js';
import { failedView } from '../failed/failed_view.js';
import { auditView } from '../history/audit_view.js';
import { eventsView } from '../history/events_view.js';
import { traceView } from '../history/trace_view.js';
import { breakpointsView } from '../instances/breakpoints_view.js';
import { instanceView } from '../instances/instance_view.js';
import { instancesView } from '../instances/instances_view.js';
import { messageView } from '../messages/message_view.js';
import { messagesView } from '../messages/messages_view.js';
import { overviewView } from '../overview/overview_view.js';
import { transactionsView } from '../transactions/transactions_view.js';
import { empty, heading, link } from '../ui/widgets.js';

/** @typedef {import('./navigation.js').Visit} Visit */

/** @type {[RegExp, (visit: Visit) => import('./navigation.js').View][]} */
const ROUTES = [
  [/^\/$/, overviewView],
  [/^\/failed\/?$/, failedView],
  [/^\/failed\/([\w-]+)$/, eventView],
  [/^\/messages\/?$/, messagesView],
  [/^\/messages\/([\w-]+)$/, messageView],
  [/^\/instances\/?$/, instancesView],
  [/^\/instances\/([\w-]+)$/, instanceView],
  [/^\/breakpoints$/, breakpointsView],
  [/^\/batches$/, batchesView],
  [/^\/transactions$/, transactionsView],
  [/^\/traces\/([\w-]+)$/, traceView],
  [/^\/events$/, eventsView],
  [/^\/audit$/, auditView],
];

/**
 * @param {boolean} canAct
 * @param {AbortSignal} signal
 */
export function viewAtAddress(canAct, signal) {
  const query = new URLSearchParams(location.search);
  for (const [pattern, view] of ROUTES) {
    const match = pattern.exec(location.pathname);
    if (match) return view({ id: match[1] ?? '', query, canAct, signal });
  }
  const advice = empty('There is nothing at this address', link('/', 'Go to the overview'));
  return { title: 'Not found', content: [heading('Not found'), advice] };
}
