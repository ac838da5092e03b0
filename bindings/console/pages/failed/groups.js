// The open events by their causes.
import { groupAddress } from '../ui/addresses.js';
import { tag } from '../ui/dom.js';
import { count, counted, shortFrame, time } from '../ui/format.js';
import { badge, button, panel, table, unseen } from '../ui/widgets.js';

const FEW = 6;

/** @param {Admin.Group} group */
export function causeOf({ reason, cause, error }) {
  return (reason === 'CRASH' ? shortFrame(cause) : cause) || error || 'no cause was given';
}

/** @param {{component: string, operation: string}} failure */
export function placeOf({ component, operation }) {
  return [component, operation].filter(Boolean).join(' · ');
}

/**
 * @param {Admin.Group} group
 * @param {number} largest
 */
function sizeCell(group, largest) {
  const bar = tag('span');
  bar.style.width = `${(100 * Number(group.count)) / largest}%`;
  return [tag('strong', '', count(group.count)), tag('span', 'share', bar)];
}

/**
 * @param {Admin.Group} group
 * @param {string} chosen
 */
function causeCell(group, chosen) {
  const cause = causeOf(group);
  const traits = {
    id: `group-${group.id}`,
    href: groupAddress(group.id),
    'aria-current': group.id === chosen && 'true',
  };
  return [tag('a', traits, cause), group.error !== cause && tag('div', 'muted', group.error)];
}

/**
 * @param {Admin.Group} group
 * @param {(action: Admin.Action, group: Admin.Group) => void} act
 */
function actionsCell(group, act) {
  const cause = causeOf(group);
  return [
    button('Resubmit…', () => act('RESUBMIT', group), {
      class: 'small',
      'aria-label': `Resubmit group: ${cause}`,
    }),
    ' ',
    button('Discard…', () => act('DISCARD', group), {
      class: 'small',
      'aria-label': `Discard group: ${cause}`,
    }),
  ];
}

/**
 * @param {Admin.Groups} groups
 * @param {object} plan
 * @param {string} plan.chosen The id of the group whose events are listed.
 * @param {boolean} plan.showsAll
 * @param {() => void} plan.toggleAll
 * @param {false | ((action: Admin.Action, group: Admin.Group) => void)} plan.act
 */
export function groupsPanel({ groups, omitted }, { chosen, showsAll, toggleAll, act }) {
  if (groups.length === 0) return undefined;
  const shown = groups.filter((group, index) => showsAll || index < FEW || group.id === chosen);
  const tools = [
    omitted !== '0' && tag('span', 'muted', `Further groups hold ${counted(omitted, 'event')}.`),
    groups.length > FEW &&
      button(showsAll ? 'Show the largest' : `Show all ${count(groups.length)}`, toggleAll, {
        class: 'small',
      }),
  ];
  return panel(
    'Groups by cause',
    tools,
    table(shown, (group) => group.id, [
      ['Open', (group) => sizeCell(group, Number(groups[0].count)), 'number'],
      ['Reason', (group) => badge(group.reason), 'tight'],
      ['Cause', (group) => causeCell(group, chosen), 'prose'],
      ['Where', placeOf, 'place'],
      [
        'First and last',
        (group) => [time(group.first_ms), tag('br'), time(group.last_ms)],
        'tight muted',
      ],
      act && [unseen('Actions'), (group) => actionsCell(group, act), 'number'],
    ]),
  );
}
