// One batch, and how far it has come.
import { auditAddress, eventAddress } from '../ui/addresses.js';
import { tag } from '../ui/dom.js';
import { count, counted, roughDuration, time } from '../ui/format.js';
import { commandAndTell } from '../ui/notice.js';
import { badge, button, link } from '../ui/widgets.js';

/** @param {Admin.Batch} batch */
export function isUnderWay({ phase }) {
  return phase === 'COUNTING' || phase === 'RUNNING';
}

/**
 * @param {number} total
 * @param {Admin.Refusal[]} refusals The first few.
 * @param {string} fate
 * @param {string} [noun]
 * @param {(id: string) => string} [addressOf]
 */
export function refusalList(total, refusals, fate, noun = 'event', addressOf = eventAddress) {
  const items = refusals.map(({ id, text }) =>
    tag('li', '', link(addressOf(id), id, 'code'), ` ${text.replace(`${id} `, '')}`),
  );
  return (
    total > 0 &&
    tag(
      'details',
      { class: 'callout warning refusals', open: total <= 3 },
      tag('summary', '', `${counted(total, noun)} ${fate}`),
      tag(
        'ul',
        '',
        items,
        total > items.length && tag('li', '', `and ${count(total - items.length)} more`),
      ),
    )
  );
}

/** @param {Admin.Batch} batch */
function progressText(batch) {
  if (batch.phase === 'COUNTING') return `Counting… ${count(batch.total)} so far`;
  const left = Number(batch.total) - Number(batch.done) - Number(batch.refused);
  const progress = `${count(batch.done)} of ${count(batch.total)} done`;
  if (left <= 0) return progress;
  if (batch.phase === 'CANCELLED') return `${progress}, ${count(left)} not reached`;
  if (batch.phase === 'DONE') return `${progress}, ${count(left)} had changed meanwhile`;
  if (batch.interval_ns === '0') return progress;
  return `${progress}, about ${roughDuration((left * Number(batch.interval_ns)) / 1e6)} to go`;
}

/**
 * @param {Admin.Batch} batch
 * @param {boolean} canAct
 * @param {() => void} refresh
 */
export function batchCard(batch, canAct, refresh) {
  const name = `Batch ${batch.id}`;
  const cancel = () =>
    commandAndTell({ cancel_batch: batch.id }, `${name} is cancelled.`).then(refresh);
  const value = batch.phase !== 'COUNTING' && Number(batch.done) + Number(batch.refused);
  return tag(
    'article',
    { class: `batch ${batch.phase.toLowerCase()}`, 'data-key': batch.id, 'aria-label': name },
    tag(
      'div',
      'row',
      tag('strong', '', name),
      badge(batch.phase),
      tag('span', 'prose grows', batch.description),
      canAct && isUnderWay(batch) && button('Cancel batch', cancel, { class: 'small' }),
    ),
    tag('progress', {
      value,
      max: Math.max(Number(batch.total), 1),
      'aria-label': `Progress of ${name}`,
    }),
    tag(
      'div',
      'row',
      tag('span', 'grows', progressText(batch)),
      tag('span', 'muted', `${batch.who}, ${time(batch.began_ms)}`),
      link(auditAddress(batch.id), 'Audit entries'),
    ),
    refusalList(Number(batch.refused), batch.refusals, 'refused'),
  );
}
