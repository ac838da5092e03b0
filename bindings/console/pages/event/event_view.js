// One failed event: what happened to it, what it holds, and what can be done about it.
import { read } from '../api/client.js';
import { poll } from '../api/polling.js';
import { eventTable } from '../failed/event_table.js';
import { placeOf } from '../failed/groups.js';
import { openOrderDialog } from '../failed/order_dialog.js';
import { auditList } from '../history/audit_view.js';
import { readKeyFact } from '../instances/names.js';
import { auditAddress, groupAddress, traceAddress } from '../ui/addresses.js';
import { fill, tag } from '../ui/dom.js';
import { time } from '../ui/format.js';
import { warn } from '../ui/notice.js';
import { patch } from '../ui/patch.js';
import { payloadView } from '../ui/payload.js';
import { badge, button, empty, facts, heading, link, panel } from '../ui/widgets.js';
import { attemptsPanel } from './attempts.js';
import { headersPanel } from './headers.js';
import { PayloadEditor } from './payload_editor.js';

/**
 * @param {Admin.Event} event
 * @param {import('../instances/names.js').Fact} keyFact
 */
function summaryOf(event, keyFact) {
  return tag(
    'div',
    'panel padded stack',
    tag('p', 'headline prose', badge(event.reason), ' ', event.error),
    facts([
      ['Where', placeOf(event)],
      ['Destination', event.destination],
      keyFact,
      ['Failed at', time(event.time_ms)],
      ['Closed at', event.closed_ms !== '0' && time(event.closed_ms)],
      ['Changed by', event.changed_by],
      ['In batch', event.batch !== '0' && link(auditAddress(event.batch), event.batch)],
      [
        'Group',
        event.group &&
          event.state === 'open' &&
          link(groupAddress(event.group), 'Events of the same cause'),
      ],
      ['Trace', link(traceAddress(event.trace), 'Timeline of the request')],
    ]),
    event.holds_key &&
      tag(
        'p',
        'callout warning',
        'It holds its key: the messages behind it wait until it is resubmitted or discarded.',
      ),
    !event.resumable &&
      tag(
        'p',
        'callout warning',
        'Its caller has been told that it failed, so resubmitting it takes force.',
      ),
  );
}

/** @param {Admin.Event} event */
function originalPanel({ original_payload: original }) {
  return (
    original &&
    panel(
      'Original payload',
      undefined,
      tag(
        'details',
        'padded',
        tag('summary', '', 'As it was before any edit'),
        payloadView(original),
      ),
    )
  );
}

class EventPage {
  state = tag('span');
  actions = tag('div', 'row aside');
  body = tag('div', 'sections');
  #summary = tag('div');
  #story = tag('div', 'sections');
  #related = tag('div');
  #visit;
  #audit;
  #refresh;
  /** @type {PayloadEditor | undefined} */
  #editor;
  #version = '';

  /** @param {import('../shell/navigation.js').Visit} visit */
  constructor(visit) {
    this.#visit = visit;
    this.#audit = auditList(visit.id, visit.signal, warn);
    this.#refresh = poll(
      visit.signal,
      () => this.#load(),
      (text) => this.#showMissing(text),
    );
  }

  /** @param {string} text */
  #showMissing(text) {
    patch(
      this.#editor ? this.#summary : this.body,
      tag('div', 'panel', empty('This event cannot be shown', text)),
    );
  }

  async #load() {
    const { id, signal } = this.#visit;
    const { event } = await read({ show_event: { id } }, signal);
    const keyFact = await readKeyFact(event, signal);
    this.#editor ??= this.#assemble(event);
    this.#editor.offer(event);
    patch(this.state, badge(event.state));
    patch(
      this.actions,
      this.#visit.canAct && event.state === 'open' && this.#buttons(event, this.#editor),
    );
    patch(this.#summary, summaryOf(event, keyFact));
    patch(this.#story, attemptsPanel(event), headersPanel(event), originalPanel(event));

    const version = `${event.revision} ${event.state}`;
    if (version === this.#version) return;
    if (this.#version) this.#audit.reload();
    this.#version = version;
    const { trace } = await read({ show_trace: event.trace }, signal);
    const others = trace.events.filter((other) => other.id !== event.id);
    patch(
      this.#related,
      others.length > 0
        ? eventTable(others, { showsState: true })
        : empty('No other event of this request has failed'),
    );
  }

  /** @param {Admin.Event} event */
  #assemble(event) {
    const editor = new PayloadEditor(event, this.#visit, () => {
      this.#refresh();
      this.#audit.reload();
    });
    fill(
      this.body,
      this.#summary,
      tag('div', 'columns', editor.node, this.#story),
      panel('Related events', undefined, this.#related),
      panel('Audit entries', undefined, this.#audit.node),
    );
    return editor;
  }

  /**
   * @param {Admin.Event} event
   * @param {PayloadEditor} editor
   */
  #buttons(event, editor) {
    const { signal } = this.#visit;
    const onActed = () => {
      editor.release();
      this.#refresh();
    };
    const plan = {
      signal,
      onActed,
      subject: event.id,
      target: { ids: [event.id], revision: event.revision },
    };
    // What is typed and not saved goes along, or the operator would resubmit the old payload.
    const resubmit = (/** @type {boolean} */ redirects) =>
      editor.checkForm() &&
      openOrderDialog({
        ...plan,
        action: 'RESUBMIT',
        redirects,
        payloadJson: editor.typedJson,
        target: editor.target,
      });
    return [
      button('Resubmit…', () => resubmit(false), { class: 'primary' }),
      button('Redirect…', () => resubmit(true)),
      button('Discard…', () => openOrderDialog({ ...plan, action: 'DISCARD' })),
    ];
  }
}

/** @param {import('../shell/navigation.js').Visit} visit */
export function eventView(visit) {
  const page = new EventPage(visit);
  const title = heading(['Failed event ', tag('span', 'code', visit.id)], page.state, page.actions);
  return { title: `Failed event ${visit.id}`, content: [title, page.body] };
}
