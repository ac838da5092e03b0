// One instance: its state, its data, what it waits for, and what can be done with it.

import { attempt, command, read } from '../api/client.js';
import { PAGE_SIZE } from '../api/pages.js';
import { poll } from '../api/polling.js';
import { eventAddress, instancesAddress, messageAddress } from '../ui/addresses.js';
import { tag } from '../ui/dom.js';
import { count, time } from '../ui/format.js';
import { warn } from '../ui/notice.js';
import { patch } from '../ui/patch.js';
import { payloadView } from '../ui/payload.js';
import { button, empty, facts, heading, link, panel, table } from '../ui/widgets.js';
import { messageTable, readMessages } from './instance_messages.js';
import { keyText } from './names.js';
import { saveButton } from './saving.js';
import { stateBadge } from './states.js';
import { steeringButtons } from './steering.js';

/** @param {Admin.Instance} instance */
function summaryOf(instance) {
  const { component, key, error, event } = instance;
  return tag(
    'div',
    'panel padded stack',
    error && tag('p', 'headline prose', error),
    facts([
      ['Component', link(instancesAddress({ component }), component)],
      ['Id', instance.id],
      ['Steps', count(instance.steps)],
      ['Started at', time(instance.started_ms)],
      ['Last step at', instance.stepped_ms !== '0' && time(instance.stepped_ms)],
      ['Ended at', instance.ended_ms !== '0' && time(instance.ended_ms)],
      ['Changed by', instance.changed_by],
      ['Failed event', event && link(eventAddress(event), event, 'code')],
      ['Key', key && link(instancesAddress({ component, key, state: 'all' }), 'All its instances')],
    ]),
  );
}

/** @param {Admin.Instance} instance */
function timersPanel({ timers }) {
  return panel(
    'Timers',
    undefined,
    timers.length === 0
      ? empty('It has no timer')
      : table(timers, ({ name }) => name, [
          ['Due at', (timer) => time(timer.due_ms), 'tight'],
          ['Operation', (timer) => timer.operation],
          ['Name', (timer) => timer.name, 'prose'],
        ]),
  );
}

/** @param {Admin.Message | undefined} front */
function frontPanel(front) {
  const title = 'Stopped before';
  if (!front) return panel(title, undefined, empty('No message waits for it'));
  const { destination, id, operation, payload } = /** @type {Admin.WholeMessage} */ (front);
  return panel(
    title,
    [tag('strong', '', operation), link(messageAddress(destination, id), id, 'code')],
    tag('div', 'padded', payloadView(payload)),
  );
}

class InstancePage {
  state = tag('span');
  actions = tag('div', 'row aside');
  body = tag('div', 'sections');
  #limit = PAGE_SIZE;
  #isAttached = false;
  /** @type {Admin.Instance | undefined} Each revealing is audited, so it is not polled. */
  #revealed;
  #visit;
  #refresh;

  /** @param {import('../shell/navigation.js').Visit} visit */
  constructor(visit) {
    this.#visit = visit;
    this.#refresh = poll(
      visit.signal,
      () => this.#load(),
      (text) => this.#showMissing(text),
    );
  }

  /** @param {string} text */
  #showMissing(text) {
    patch(this.state);
    patch(this.actions);
    patch(this.body, tag('div', 'panel', empty('This instance cannot be shown', text)));
  }

  async #load() {
    const { id: component, query, canAct, signal } = this.#visit;
    const name = { component, key: query.get('key') ?? '', id: query.get('id') ?? '0' };
    const { instance } = await read({ show_instance: { name } }, signal);
    const messages = await readMessages(instance, this.#limit + 1, {}, signal);
    const showsFront = this.#isAttached && instance.operations.includes('ATTACH');
    const [front] = showsFront ? await readMessages(instance, 1, { detail: 'WHOLE' }, signal) : [];

    const page = { onSteered: this.#refresh, onAttach: () => this.#attach() };
    patch(this.state, stateBadge(instance));
    patch(this.actions, canAct && steeringButtons(instance, page));
    patch(
      this.body,
      summaryOf(instance),
      tag(
        'div',
        'columns',
        this.#dataPanel(instance),
        tag('div', 'sections', showsFront && frontPanel(front), timersPanel(instance)),
      ),
      this.#messagesPanel(instance, messages),
    );
  }

  #attach() {
    this.#isAttached = true;
    this.#refresh();
  }

  /** @param {Admin.Instance} instance */
  async #reveal({ component, key, id }) {
    const { instance } = await command({
      show_instance: { name: { component, key, id }, reveal: true },
    });
    this.#revealed = instance;
    this.#refresh();
  }

  /** @param {Admin.Instance} instance */
  #dataPanel(instance) {
    const revealed = this.#revealed;
    const isRevealed = revealed?.id === instance.id && revealed.steps === instance.steps;
    const { data } = isRevealed ? revealed : instance;
    const reveal =
      this.#visit.canAct &&
      data?.is_masked &&
      button('Reveal', () => attempt(() => this.#reveal(instance), warn), {
        class: 'small',
        'aria-label': 'Reveal masked values, which is audited',
      });
    return panel(
      'Data',
      [tag('span', 'code muted', instance.data_type), reveal],
      data ? tag('div', 'padded', payloadView(data)) : empty('It has no data'),
    );
  }

  /**
   * @param {Admin.Instance} instance
   * @param {Admin.Message[]} messages One past the limit tells that there are more.
   */
  #messagesPanel(instance, messages) {
    if (messages.length === 0)
      return panel('Messages', undefined, empty('No message waits for it'));
    const showMore = () => {
      this.#limit += PAGE_SIZE;
      this.#refresh();
    };
    return panel(
      'Messages',
      saveButton(instance, this.#visit),
      messageTable(messages.slice(0, this.#limit), instance),
      messages.length > this.#limit &&
        tag('footer', '', `The first ${count(this.#limit)}`, button('Show more', showMore)),
    );
  }
}

/** @param {import('../shell/navigation.js').Visit} visit */
export function instanceView(visit) {
  const key = visit.query.get('key') ?? '';
  const page = new InstancePage(visit);
  const title = heading(['Instance ', keyText(key)], page.state, page.actions);
  return { title: `Instance ${key}`, content: [title, page.body] };
}
