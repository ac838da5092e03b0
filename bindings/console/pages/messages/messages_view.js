// The messages on one destination: a search, and the actions on what it finds.
import { messagePages } from '../api/pages.js';
import { keyText } from '../instances/names.js';
import { auditAddress, messageAddress, messagesAddress } from '../ui/addresses.js';
import { tag } from '../ui/dom.js';
import { count, time } from '../ui/format.js';
import { PagedList } from '../ui/paged_list.js';
import { patch } from '../ui/patch.js';
import { searchField } from '../ui/search_field.js';
import { tickColumn } from '../ui/ticks.js';
import { badge, button, empty, heading, link, panel, table } from '../ui/widgets.js';
import { messageButtons } from './message_dialog.js';

const EXAMPLES = [
  "reason = 'expired' AND age < '1h'",
  "state = 'awaiting_retry'",
  "headers.x-tenant = 'north'",
];

/** @typedef {import('../shell/navigation.js').Visit} Visit */

/**
 * @param {Admin.Message[]} messages
 * @param {import('../ui/ticks.js').Ticks} [ticks]
 */
function messageTable(messages, ticks) {
  return table(messages, (message) => message.id, [
    tickColumn(messages, ticks),
    [
      'Message',
      ({ destination, id }) => link(messageAddress(destination, id), id, 'code'),
      'tight',
    ],
    ['State', (message) => badge(message.state), 'tight'],
    ['Arrived at', (message) => time(message.time_ms), 'tight muted'],
    ['Operation', (message) => message.operation || message.type, 'place'],
    messages.some(({ key }) => key) && ['Key', ({ key }) => key && keyText(key), 'place'],
    ['Origin', (message) => message.origin, 'place'],
    ['Reason', (message) => message.reason && badge(message.reason), 'tight'],
    ['Error', (message) => tag('div', 'clamped', message.error), 'prose'],
    ['Attempts', (message) => message.attempts, 'number'],
  ]);
}

class Messages {
  toolbar = tag('div', 'toolbar');
  /** @type {Set<string>} */
  #ticked = new Set();
  #search;
  #visit;

  /**
   * @param {{destination: string, where: string}} search
   * @param {Visit} visit
   * @param {(text: string) => void} tell
   */
  constructor(search, visit, tell) {
    this.#search = search;
    this.#visit = visit;
    const ticks = visit.canAct
      ? { ids: this.#ticked, onChange: () => this.list.redraw() }
      : undefined;
    /** @type {PagedList<Admin.Message>} */
    this.list = new PagedList({
      signal: visit.signal,
      tell,
      open: (signal) => messagePages(search, {}, signal),
      draw: (messages) => {
        this.#drawToolbar();
        return messageTable(messages, ticks);
      },
      drawEmpty: () => {
        this.#drawToolbar();
        return empty(search.where ? 'No message matches this filter' : 'It holds no message');
      },
    });
  }

  reload() {
    this.#ticked.clear();
    this.list.reload();
    this.#drawToolbar();
  }

  #drawToolbar() {
    const { destination, where } = this.#search;
    const scope = `All messages on ${destination}${where && ` where ${where}`}`;
    const ids = [...this.#ticked];
    const common = { signal: this.#visit.signal, onActed: () => this.reload() };
    const buttons =
      ids.length > 0
        ? messageButtons(
            {
              ...common,
              selection: { destination, ids },
              subject: `The ticked messages on ${destination}`,
            },
            ` ${count(ids.length)} ticked`,
          )
        : messageButtons({ ...common, selection: this.#search, subject: scope }, ' all');
    patch(
      this.toolbar,
      tag('span', 'prose', scope),
      tag('div', 'row', this.#visit.canAct && this.list.rows.length > 0 && buttons),
    );
  }
}

/** @param {Visit} visit */
export function messagesView(visit) {
  const destination = visit.query.get('destination') ?? '';
  if (!destination) {
    const advice = empty(
      'Messages are shown by their destination',
      link('/', 'Choose one in the overview'),
    );
    return { title: 'Messages', content: [heading('Messages'), advice] };
  }
  const where = visit.query.get('where') ?? '';
  const search = searchField({
    label: 'Filter',
    value: where,
    examples: EXAMPLES,
    placeholder: 'Filter by state, origin, reason, age, a header or any payload field',
    addressOf: (typed) => messagesAddress(destination, typed),
  });
  const messages = new Messages({ destination, where }, visit, search.showError);
  const refresh = button('Refresh', () => messages.reload(), { class: 'small' });
  const content = [
    heading(
      ['Messages on ', tag('span', 'code prose', destination)],
      tag('div', 'row aside', link(auditAddress(destination), 'What operators did here →')),
    ),
    panel('Oldest first', refresh, search.node, messages.toolbar, messages.list.node),
  ];
  return { title: `Messages on ${destination}`, content };
}
