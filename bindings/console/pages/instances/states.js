// The states of an instance, as in runtime/instances/life_cycle.h.

import { tag } from '../ui/dom.js';
import { badge } from '../ui/widgets.js';

const ZOMBIE = 'completed_with_discarded_messages';
const RUNNING_STATES = ['ready', 'scheduled', 'dehydrated', 'active'];
const ENDED_STATES = ['completed', 'terminated'];

/** Those in which it waits for an operator. */
export const STOPPED_STATES = [ZOMBIE, 'suspended', 'suspended_not_resumable', 'in_breakpoint'];
export const STATES = [...RUNNING_STATES, ...STOPPED_STATES.toReversed(), ...ENDED_STATES];

/** @param {Admin.Instance} instance */
export function hasEnded({ state }) {
  return state === ZOMBIE || ENDED_STATES.includes(state);
}

/** @param {Admin.Instance} instance */
export function stateBadge({ state, pending }) {
  return [badge(state), pending && tag('span', 'muted', ` pending ${pending}`)];
}
