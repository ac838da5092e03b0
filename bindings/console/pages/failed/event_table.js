// A table of failed events, in which they may be ticked.
import { keyText } from '../instances/names.js';
import { eventAddress } from '../ui/addresses.js';
import { tag } from '../ui/dom.js';
import { time } from '../ui/format.js';
import { tickColumn } from '../ui/ticks.js';
import { badge, link, table } from '../ui/widgets.js';
import { placeOf } from './groups.js';

/**
 * @param {Admin.Event[]} events
 * @param {{ticks?: import('../ui/ticks.js').Ticks, showsState?: boolean}} plan
 */
export function eventTable(events, { ticks, showsState = false }) {
  return table(events, (event) => event.id, [
    tickColumn(events, ticks),
    ['Event', (event) => link(eventAddress(event.id), event.id, 'code'), 'tight'],
    showsState && ['State', (event) => badge(event.state), 'tight'],
    ['Failed at', (event) => time(event.time_ms), 'tight muted'],
    ['Reason', (event) => badge(event.reason), 'tight'],
    ['Error', (event) => tag('div', 'clamped', event.error), 'prose'],
    ['Where', placeOf, 'place'],
    events.some(({ key }) => key) && ['Key', ({ key }) => key && keyText(key), 'place'],
    ['Attempts', (event) => event.attempts, 'number'],
  ]);
}
