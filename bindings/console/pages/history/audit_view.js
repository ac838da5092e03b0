// The audit log: what operators did, the newest first.
import { auditPages } from '../api/pages.js';
import { auditAddress, eventAddress } from '../ui/addresses.js';
import { tag } from '../ui/dom.js';
import { time } from '../ui/format.js';
import { PagedList } from '../ui/paged_list.js';
import { changeLine } from '../ui/payload.js';
import { searchField } from '../ui/search_field.js';
import { button, empty, heading, link, panel, table } from '../ui/widgets.js';

const EVENT_ID = /^[0-9a-f]{8}-[0-9a-f]+$/;

/** @param {Admin.AuditEntry} entry */
function subjectCell({ subject, batch }) {
  const address = EVENT_ID.test(subject) ? eventAddress(subject) : auditAddress(subject);
  return [
    subject && link(address, subject, 'code'),
    ' ',
    batch !== '0' && link(auditAddress(batch), `batch ${batch}`),
  ];
}

/**
 * @param {string} where A subject or a batch's id, or empty.
 * @param {AbortSignal} signal
 * @param {(text: string) => void} tell
 */
export function auditList(where, signal, tell) {
  return new PagedList({
    signal,
    tell,
    open: (search) => auditPages(where, search),
    drawEmpty: () => empty(where ? 'No operator has acted on this' : 'No operator has acted yet'),
    draw: (entries) =>
      table(entries, (entry) => entry.number, [
        ['When', (entry) => time(entry.time_ms), 'tight muted'],
        ['Who', (entry) => entry.who, 'place'],
        ['Action', (entry) => tag('strong', '', entry.action), 'tight'],
        ['Subject', subjectCell, 'tight'],
        ['Details', (entry) => [entry.details, entry.changes.map(changeLine)], 'prose'],
      ]),
  });
}

/** @param {import('../shell/navigation.js').Visit} visit */
export function auditView({ query, signal }) {
  const where = query.get('where') ?? '';
  const search = searchField({
    label: 'Subject',
    value: where,
    examples: [],
    addressOf: auditAddress,
    placeholder: 'The id of a failed event or a batch, a destination or a component',
  });
  const list = auditList(where, signal, search.showError);
  const refresh = button('Refresh', () => list.reload(), { class: 'small' });
  return {
    title: 'Audit log',
    content: [heading('Audit log'), panel('Newest first', refresh, search.node, list.node)],
  };
}
