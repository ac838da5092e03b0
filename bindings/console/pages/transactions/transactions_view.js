// XA branches, and the units of work that wait for a database.
import { read } from '../api/client.js';
import { poll } from '../api/polling.js';
import { messageAddress } from '../ui/addresses.js';
import { askToConfirm } from '../ui/confirmation.js';
import { tag } from '../ui/dom.js';
import { count, roughDuration } from '../ui/format.js';
import { commandAndTell } from '../ui/notice.js';
import { patch } from '../ui/patch.js';
import {
  badge,
  button,
  empty,
  heading,
  link,
  panel,
  problem,
  table,
  unseen,
} from '../ui/widgets.js';

/** @param {Admin.Transaction} transaction */
function subjectCell({ xid, decided_by: who, databases, destination, message_id: id, error }) {
  const subject =
    databases.length === 0
      ? [tag('span', 'code', xid), who && `, decided by ${who}`]
      : [link(messageAddress(destination, id), id, 'code'), ` in ${databases.join(', ')}`];
  return [subject, error && tag('div', 'muted', error)];
}

/**
 * @param {Admin.Transaction} transaction
 * @param {boolean} commits
 * @param {() => void} refresh
 */
function decisionButton({ id, xid }, commits, refresh) {
  const action = commits ? 'Commit' : 'Roll back';
  const warning = [
    tag('strong', '', 'This cannot be undone.'),
    ' If its transaction manager has decided otherwise, its other resources will disagree.',
  ];
  const success = `${id} is ${commits ? 'committed' : 'rolled back'}.`;
  const decide = () =>
    commandAndTell({ decide_transaction: { id, commits } }, success).then(refresh);
  return button(
    `${action}…`,
    () => askToConfirm({ action, subject: `The XA branch ${xid}`, warning }, decide),
    { class: 'small', 'data-key': action },
  );
}

/**
 * @param {Admin.Transaction} transaction
 * @param {() => void} refresh
 */
function decisionCell(transaction, refresh) {
  const { state } = transaction;
  return tag(
    'div',
    'row end',
    state === 'prepared' && decisionButton(transaction, true, refresh),
    ['prepared', 'active', 'idle'].includes(state) && decisionButton(transaction, false, refresh),
  );
}

/**
 * @param {Admin.Transaction[]} transactions
 * @param {boolean} canAct
 * @param {() => void} refresh
 */
function transactionTable(transactions, canAct, refresh) {
  if (transactions.length === 0) return empty('No transaction is open');
  return table(transactions, (row) => row.id, [
    ['Id', (row) => row.id, 'tight code'],
    ['State', (row) => badge(row.state), 'tight'],
    ['For', (row) => roughDuration(Number(row.age_ms)), 'tight muted'],
    ['Received', (row) => count(row.received), 'number'],
    ['Sent', (row) => count(row.sent), 'number'],
    ['Of', subjectCell, 'prose'],
    canAct && [unseen('Decision'), (row) => decisionCell(row, refresh), 'tight'],
  ]);
}

/** @param {import('../shell/navigation.js').Visit} visit */
export function transactionsView({ canAct, signal }) {
  const list = tag('div');

  async function load() {
    const { transactions } = await read({ list_transactions: {} }, signal);
    patch(list, transactionTable(transactions.transactions, canAct, refresh));
  }

  const refresh = poll(signal, load, (text) => patch(list, problem(text)));
  return {
    title: 'Transactions',
    content: [heading('Transactions'), panel('Oldest first', undefined, list)],
  };
}
