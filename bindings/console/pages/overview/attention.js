// What is wrong, the gravest first, each with the way to what mends it.
import { causeOf, placeOf } from '../failed/groups.js';
import { componentOf } from '../instances/names.js';
import { overdueCount } from '../transactions/doubt.js';
import { groupAddress, instancesAddress, messagesAddress } from '../ui/addresses.js';
import { tag } from '../ui/dom.js';
import { count, counted, roughDuration } from '../ui/format.js';
import { badge, link, panel } from '../ui/widgets.js';
import { SYSTEM_EXCEPTION } from './graph.js';

const MOST_GROUPS = 4;

/** @typedef {import('../ui/dom.js').Content} Content */

/**
 * @param {string} word
 * @param {string} amount
 * @param {Content} what
 * @param {string} detail
 */
function concern(word, amount, what, detail) {
  return [
    tag('span', '', badge(word)),
    tag('strong', 'number', amount),
    tag('span', 'what', what),
    tag('span', 'muted', detail),
  ];
}

/** @param {Admin.Destination} destination */
function hindered({ name, state, depth, error, oldest_age_ms: age }) {
  const detail = depth === '0' ? '' : `the oldest has waited ${roughDuration(Number(age))}`;
  return concern(state, `${count(depth)} waiting`, [tag('strong', '', name), `: ${error}`], detail);
}

/** @param {Admin.Destination} destination */
function undelivered({ name, depth, oldest_age_ms: age }) {
  return concern(
    'exception',
    `${count(depth)} waiting`,
    [link(messagesAddress(name), name), ' holds messages that could not be delivered'],
    `the oldest has waited ${roughDuration(Number(age))}`,
  );
}

/** @param {Admin.Destination} destination */
function backedOut({ name, depth }) {
  return concern(
    'exception',
    `${count(depth)} waiting`,
    [link(messagesAddress(name), name), ' holds messages that do not decode or select'],
    'at the broker',
  );
}

/** @param {Admin.Destination} destination */
function stopped({ name, stopped_instances: amount }) {
  const component = componentOf(name);
  return concern(
    'stopped',
    counted(amount, 'instance'),
    [
      link(instancesAddress({ component, state: 'stopped' }), component),
      ' has instances that wait for an operator',
    ],
    'until resumed, continued or terminated',
  );
}

/** @param {Admin.Status} status */
function inDoubt({ in_doubt: amount, oldest_in_doubt_ms: age }) {
  return concern(
    'prepared',
    `${count(amount)} in doubt`,
    [link('/transactions', 'Transactions'), ' wait for their manager or a database'],
    `the oldest for ${roughDuration(Number(age))}`,
  );
}

/** @param {Admin.Destination[]} destinations */
function paused(destinations) {
  const depth = destinations.reduce((sum, each) => sum + Number(each.depth), 0);
  const names = destinations.map(({ name }) => name).join(', ');
  return concern('paused', `${count(depth)} waiting`, tag('strong', '', names), 'until resumed');
}

/**
 * @param {Admin.Group} group
 * @param {Admin.Status} status
 */
function failing(group, status) {
  const ago = roughDuration(Number(status.time_ms) - Number(group.last_ms));
  return concern(
    group.reason,
    `${count(group.count)} failed`,
    link(groupAddress(group.id), group.reason === 'CRASH' ? causeOf(group) : group.error),
    `in ${placeOf(group)}, last ${ago} ago`,
  );
}

/**
 * @param {Admin.Status} status
 * @param {Admin.Assembly} assembly
 */
function unattendedExceptions({ destinations }, { diversions }) {
  const names = new Set([SYSTEM_EXCEPTION, ...diversions.map(({ to }) => to)]);
  return destinations.filter(
    (each) =>
      names.has(each.name) && each.is_for_clients && each.consumers === '0' && each.depth !== '0',
  );
}

/**
 * @param {Admin.Status} status
 * @param {Admin.Groups} groups
 * @param {Admin.Assembly} assembly
 */
function concernsOf(status, { groups }, assembly) {
  const resting = status.destinations.filter(({ state }) => state === 'paused');
  const concerns = new Map();
  if (status.trouble) concerns.set('store', concern('blocked', 'The store', status.trouble, ''));
  if (status.stopping)
    concerns.set('module', concern('stopping', 'The module', 'takes no more messages', ''));
  for (const each of status.destinations.filter(({ error }) => error))
    concerns.set(each.name, hindered(each));
  if (overdueCount(status) !== '0') concerns.set('transactions', inDoubt(status));
  for (const group of groups.slice(0, MOST_GROUPS)) concerns.set(group.id, failing(group, status));
  for (const each of status.destinations.filter((row) => row.stopped_instances !== '0'))
    concerns.set(`${each.name} has stopped`, stopped(each));
  for (const each of unattendedExceptions(status, assembly))
    concerns.set(`${each.name} holds`, undelivered(each));
  for (const each of status.destinations.filter((row) => row.is_backout && row.depth !== '0'))
    concerns.set(`${each.name} holds`, backedOut(each));
  if (resting.length > 0) concerns.set('paused', paused(resting));
  return [...concerns].map(([key, cells]) => tag('li', { 'data-key': key }, cells));
}

/**
 * @param {Admin.Status} status
 * @param {Admin.Groups} groups
 * @param {Admin.Assembly} assembly
 */
export function attention(status, groups, assembly) {
  const concerns = concernsOf(status, groups, assembly);
  if (concerns.length === 0) {
    return tag(
      'p',
      'callout good',
      tag('strong', '', 'Nothing needs attention.'),
      ' No destination is held up, and no failed event is open.',
    );
  }
  const causes = counted(groups.groups.length, 'cause');
  const summary = `${counted(status.failed, 'failed event')} of ${causes}`;
  return panel(
    'Needs attention',
    status.failed !== '0' && link('/failed', `${summary} →`),
    tag('ul', 'concerns', concerns),
  );
}
