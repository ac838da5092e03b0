// A table of failed events, in which they may be ticked.
import { eventAddress } from '../ui/addresses.js';
import { tag } from '../ui/dom.js';
import { time } from '../ui/format.js';
import { badge, link, table } from '../ui/widgets.js';
import { placeOf } from './groups.js';

/** @typedef {{ids: Set<string>, onChange: () => void}} Ticks */

/**
 * @param {string} label
 * @param {Admin.Event[]} events
 * @param {Ticks} ticks
 */
function tickBox(label, events, { ids, onChange }) {
  const checked = events.every(({ id }) => ids.has(id));
  function onchange() {
    for (const { id } of events) {
      if (checked) ids.delete(id);
      else ids.add(id);
    }
    onChange();
  }
  return tag('input', { type: 'checkbox', 'aria-label': label, checked, onchange });
}

/**
 * @param {Admin.Event[]} events
 * @param {{ticks?: Ticks, showsState?: boolean}} plan
 */
export function eventTable(events, { ticks, showsState = false }) {
  return table(events, (event) => event.id, [
    ticks !== undefined && [
      tickBox('Tick all that are shown', events, ticks),
      (event) => tickBox(`Tick ${event.id}`, [event], ticks),
      'tight',
    ],
    ['Event', (event) => link(eventAddress(event.id), event.id, 'code'), 'tight'],
    showsState && ['State', (event) => badge(event.state), 'tight'],
    ['Failed at', (event) => time(event.time_ms), 'tight muted'],
    ['Reason', (event) => badge(event.reason), 'tight'],
    ['Error', (event) => tag('div', 'clamped', event.error), 'prose'],
    ['Where', placeOf, 'place'],
    ['Attempts', (event) => event.attempts, 'number'],
  ]);
}
