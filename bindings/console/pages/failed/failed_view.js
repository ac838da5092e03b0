// The failed events: their groups, a search, and the actions on what it finds.
import { read } from '../api/client.js';
import { eventPages } from '../api/pages.js';
import { poll } from '../api/polling.js';
import { addressOf } from '../ui/addresses.js';
import { tag } from '../ui/dom.js';
import { capitalised, count } from '../ui/format.js';
import { PagedList } from '../ui/paged_list.js';
import { patch } from '../ui/patch.js';
import { searchField } from '../ui/search_field.js';
import { button, empty, heading, link, panel, problem } from '../ui/widgets.js';
import { eventTable } from './event_table.js';
import { causeOf, groupsPanel } from './groups.js';
import { openOrderDialog, VERBS } from './order_dialog.js';

const STATES = ['open', 'resubmitted', 'resolved', 'discarded'];
const EXAMPLES = [
  "reason = 'crash' AND age < '1h'",
  "error LIKE '%timeout%'",
  "headers.x-tenant = 'north'",
];

/** @typedef {import('../shell/navigation.js').Visit} Visit */
/** @typedef {{state: string, group: string, where: string}} Query */

/** @param {Query} query */
function failedAddress({ state, group, where }) {
  return addressOf('/failed', { state: state === 'open' ? '' : state, group, where });
}

/** @param {Query} query */
function stateTabs(query) {
  return tag(
    'nav',
    { class: 'tabs', 'aria-label': 'State' },
    STATES.map((state) => {
      const href = failedAddress({ ...query, state, group: '' });
      return tag(
        'a',
        { id: `state-${state}`, href, 'aria-current': state === query.state && 'true' },
        capitalised(state),
      );
    }),
  );
}

/** @param {Query} query */
function nothingFound({ state, group, where }) {
  if (where) return empty(`No ${state} event matches this filter`);
  if (group)
    return empty('No open event is left in this group', link('/failed', 'Show all open events'));
  return empty(
    `No failed event is ${state}`,
    state === 'open' && 'A message that runs out of deliveries will be here.',
  );
}

/**
 * The engine refuses a search of a group that has emptied. Here that is the happy end.
 * @param {Query} query
 * @param {AbortSignal} signal
 * @returns {import('../api/pages.js').Pages<Admin.Event>}
 */
async function* pagesFor(query, signal) {
  if (query.group) {
    const { groups } = await read({ list_groups: {} }, signal);
    if (groups.omitted === '0' && !groups.groups.some(({ id }) => id === query.group)) return;
  }
  yield* eventPages({ ...query, state: query.state.toUpperCase() }, signal);
}

class FailedEvents {
  groupsNode = tag('div', 'sections');
  toolbar = tag('div', 'toolbar');
  /** @type {Admin.Groups} */
  #groups = { groups: [], omitted: '0' };
  #showsAllGroups = false;
  /** @type {Set<string>} */
  #ticked = new Set();
  #query;
  #signal;
  #canAct;
  #refreshGroups = () => {};

  /**
   * @param {Query} query
   * @param {Visit} visit
   * @param {(text: string) => void} tell
   */
  constructor(query, { signal, canAct }, tell) {
    this.#query = query;
    this.#signal = signal;
    this.#canAct = canAct && query.state === 'open';
    const ticks = this.#canAct
      ? { ids: this.#ticked, onChange: () => this.list.redraw() }
      : undefined;
    /** @type {PagedList<Admin.Event>} */
    this.list = new PagedList({
      signal,
      tell,
      open: (search) => pagesFor(query, search),
      draw: (events) => {
        this.#drawToolbar();
        return eventTable(events, { ticks });
      },
      drawEmpty: () => {
        this.#drawToolbar();
        return nothingFound(query);
      },
    });
    if (query.state === 'open') {
      this.#refreshGroups = poll(
        signal,
        () => this.#loadGroups(),
        (text) => patch(this.groupsNode, problem(text)),
      );
    }
  }

  async #loadGroups() {
    const { groups } = await read({ list_groups: {} }, this.#signal);
    // The list holds still while it is read. An empty one, or one of what is all gone, need not.
    const hasTurned = (groups.groups.length === 0) !== (this.list.rows.length === 0);
    this.#groups = groups;
    this.#drawGroups();
    this.#drawToolbar();
    if (hasTurned && this.list.isSettled && !this.#query.where && !this.#query.group) this.reload();
  }

  reload() {
    this.#ticked.clear();
    this.list.reload();
    this.#refreshGroups();
  }

  /**
   * @param {Admin.Action} action
   * @param {import('./orders.js').Target} target
   * @param {string} subject
   */
  #order(action, target, subject) {
    openOrderDialog({
      action,
      target,
      subject,
      signal: this.#signal,
      onActed: () => this.reload(),
    });
  }

  #drawGroups() {
    patch(
      this.groupsNode,
      groupsPanel(this.#groups, {
        chosen: this.#query.group,
        showsAll: this.#showsAllGroups,
        toggleAll: () => {
          this.#showsAllGroups = !this.#showsAllGroups;
          this.#drawGroups();
        },
        act:
          this.#canAct &&
          ((action, group) =>
            this.#order(action, { search: { group: group.id } }, `The group “${causeOf(group)}”`)),
      }),
    );
  }

  #scope() {
    const { state, group, where } = this.#query;
    const chosen = this.#groups.groups.find(({ id }) => id === group);
    const whole = group ? `The group “${chosen ? causeOf(chosen) : group}”` : `All ${state} events`;
    return where ? `${whole} where ${where}` : whole;
  }

  #actionButtons() {
    const ids = [...this.#ticked];
    const { group, where } = this.#query;
    const target = ids.length > 0 ? { ids } : { search: { group, where } };
    const subject = ids.length > 0 ? 'The ticked events' : this.#scope();
    const amount = ids.length > 0 ? `${count(ids.length)} ticked` : 'all';
    return /** @type {Admin.Action[]} */ (['RESUBMIT', 'EDIT', 'DISCARD']).map((action) =>
      button(`${VERBS[action]} ${amount}…`, () => this.#order(action, target, subject), {
        class: action === 'RESUBMIT' ? 'primary' : '',
      }),
    );
  }

  #drawToolbar() {
    patch(
      this.toolbar,
      tag(
        'span',
        'prose',
        this.#scope(),
        ' ',
        this.#query.group && link(failedAddress({ ...this.#query, group: '' }), 'Show every group'),
      ),
      tag('div', 'row', this.#canAct && this.list.rows.length > 0 && this.#actionButtons()),
    );
  }
}

/** @param {Visit} visit */
export function failedView(visit) {
  const state = STATES.find((each) => each === visit.query.get('state')) ?? 'open';
  const group = (state === 'open' && visit.query.get('group')) || '';
  const query = { state, group, where: visit.query.get('where') ?? '' };
  const search = searchField({
    label: 'Filter',
    value: query.where,
    examples: EXAMPLES,
    placeholder: 'Filter by reason, error, component, time, a header or any payload field',
    addressOf: (where) => failedAddress({ ...query, where }),
  });
  const events = new FailedEvents(query, visit, search.showError);
  const refresh = button('Refresh', () => events.reload(), { class: 'small' });
  const content = [
    heading('Failed events', stateTabs(query)),
    events.groupsNode,
    panel(`${capitalised(state)} events`, refresh, search.node, events.toolbar, events.list.node),
  ];
  return { title: 'Failed events', content };
}
