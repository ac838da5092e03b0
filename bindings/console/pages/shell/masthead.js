// The bar at the top: the module, the views, and whether the engine answers.
import { connection } from '../api/client.js';
import { overdueCount } from '../transactions/doubt.js';
import { landmark, tag } from '../ui/dom.js';
import { count } from '../ui/format.js';
import { patch } from '../ui/patch.js';

/**
 * @param {string} href
 * @param {string} text
 * @param {string} [amount]
 * @param {string} [tone]
 */
function tab(href, text, amount = '0', tone = '') {
  const section = `/${location.pathname.split('/')[1]}`
    .replace('/traces', '/events')
    .replace('/breakpoints', '/instances')
    .replace('/messages', '/');
  return tag(
    'a',
    { href, 'data-key': href, 'aria-current': section === href && 'page' },
    text,
    amount !== '0' && [' ', tag('span', `badge ${tone}`, count(amount))],
  );
}

/** @param {Admin.Status} status */
function instancesTab({ destinations }) {
  const keepers = destinations.filter((each) => each.has_instances);
  const stopped = keepers.reduce((sum, each) => sum + Number(each.stopped_instances), 0);
  return keepers.length > 0 && tab('/instances', 'Instances', String(stopped), 'warning');
}

/**
 * @param {boolean} [canAct] Undefined until a token has been accepted.
 * @param {Admin.Status} [status]
 */
export function drawMasthead(canAct, status) {
  patch(
    landmark('masthead'),
    tag(
      'div',
      'brand',
      tag('img', { src: '/icon.svg', alt: '' }),
      'twohop',
      tag('span', 'muted', status?.module),
    ),
    canAct !== undefined &&
      tag(
        'nav',
        { 'aria-label': 'Views' },
        tab('/', 'Overview'),
        tab('/failed', 'Failed events', status?.failed, 'bad'),
        status && instancesTab(status),
        tab('/batches', 'Batches', status?.batches, 'busy'),
        tab('/transactions', 'Transactions', status && overdueCount(status), 'warning'),
        tab('/events', 'Monitoring events'),
        tab('/audit', 'Audit log'),
      ),
    tag(
      'div',
      'row muted aside',
      canAct === false && tag('span', 'badge plain', 'read-only'),
      'Times are UTC',
    ),
  );
}

/** @param {boolean} isLost */
function showConnection(isLost) {
  document.body.classList.toggle('is-lost', isLost);
  patch(
    landmark('connection'),
    isLost && [
      tag('strong', '', 'The engine is unreachable.'),
      ' What you see may be out of date. The console keeps trying.',
    ],
  );
}

export function watchConnection() {
  connection.addEventListener('lost', () => showConnection(true));
  connection.addEventListener('reached', () => showConnection(false));
}
