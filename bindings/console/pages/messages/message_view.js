// One message on its destination. Finding it is a search, so the page does not keep asking.
import { attempt } from '../api/client.js';
import { messagePages } from '../api/pages.js';
import { attemptsPanel } from '../event/attempts.js';
import { headersPanel } from '../event/headers.js';
import { readKeyFact } from '../instances/names.js';
import { messagesAddress, traceAddress } from '../ui/addresses.js';
import { tag } from '../ui/dom.js';
import { counted, time } from '../ui/format.js';
import { patch } from '../ui/patch.js';
import { payloadView } from '../ui/payload.js';
import { badge, button, empty, facts, heading, link, panel } from '../ui/widgets.js';
import { messageButtons } from './message_dialog.js';

/** @param {Admin.Terms} terms */
function termsOf({ best_effort: isBestEffort, report, discard }) {
  return [isBestEffort && 'best effort', report && 'report', discard && 'discard']
    .filter(Boolean)
    .join(', ');
}

/**
 * @param {Admin.WholeMessage} message
 * @param {import('../instances/names.js').Fact} keyFact
 */
function summaryOf(message, keyFact) {
  const { destination, origin, origin_module: module, origin_count: attempts, content } = message;
  return tag(
    'div',
    'panel padded stack',
    message.reason && tag('p', 'headline prose', badge(message.reason), ' ', message.error),
    facts([
      ['Destination', link(messagesAddress(destination), destination)],
      keyFact,
      ['Operation', message.operation],
      ['Type', message.type],
      ['Arrived at', time(message.time_ms)],
      ['Due at', message.due_ms !== '0' && time(message.due_ms)],
      ['Expires at', message.expiry_ms !== '0' && time(message.expiry_ms)],
      [
        'Origin',
        origin && [
          origin,
          module && ` of ${module}`,
          attempts && `, after ${counted(attempts, 'attempt')}`,
        ],
      ],
      ['Reply to', content.terms.reply_to],
      ['Terms', termsOf(content.terms)],
      ['Trace', link(traceAddress(message.trace), 'Timeline of the request')],
    ]),
  );
}

class MessagePage {
  state = tag('span');
  actions = tag('div', 'row aside');
  body = tag('div', 'sections');
  #visit;
  #selection;

  /** @param {import('../shell/navigation.js').Visit} visit */
  constructor(visit) {
    this.#visit = visit;
    this.#selection = { destination: visit.query.get('destination') ?? '', ids: [visit.id] };
    patch(this.body, tag('div', 'panel', empty('Searching…')));
    this.#load(false);
  }

  /** @param {boolean} reveal */
  #load(reveal) {
    const { destination } = this.#selection;
    attempt(
      async () => {
        const pages = messagePages(
          this.#selection,
          { detail: 'WHOLE', reveal },
          this.#visit.signal,
        );
        for await (const { rows } of pages) {
          if (rows.length > 0) return this.#show(/** @type {Admin.WholeMessage} */ (rows[0]));
        }
        return this.#showMissing(`This message is not on ${destination}`, [
          'It may have been delivered, moved or deleted. ',
          link(messagesAddress(destination), 'Show those that are'),
        ]);
      },
      (text) => this.#showMissing('This message cannot be shown', text),
    );
  }

  /**
   * @param {string} title
   * @param {import('../ui/dom.js').Content} advice
   */
  #showMissing(title, advice) {
    patch(this.state);
    patch(this.actions);
    patch(this.body, tag('div', 'panel', empty(title, advice)));
  }

  /** @param {Admin.WholeMessage} message */
  async #show(message) {
    const { canAct, signal } = this.#visit;
    const { history, payload } = message;
    const keyFact = await readKeyFact(message, signal);
    const reload = () => this.#load(false);
    const subject = `${message.id} on ${message.destination}`;
    const reveal =
      canAct &&
      payload.is_masked &&
      button('Reveal', () => this.#load(true), {
        class: 'small',
        'aria-label': 'Reveal masked values, which is audited',
      });
    patch(this.state, badge(message.state));
    patch(
      this.actions,
      canAct &&
        messageButtons({ selection: this.#selection, subject, signal, onActed: reload }, ''),
      button('Refresh', reload),
    );
    patch(
      this.body,
      summaryOf(message, keyFact),
      tag(
        'div',
        'columns',
        panel('Payload', reveal, tag('div', 'padded', payloadView(payload))),
        tag(
          'div',
          'sections',
          history.length > 0 &&
            attemptsPanel({ history, attempts: history[history.length - 1].number }),
          headersPanel(message.content),
        ),
      ),
    );
  }
}

/** @param {import('../shell/navigation.js').Visit} visit */
export function messageView(visit) {
  const page = new MessagePage(visit);
  const title = heading(['Message ', tag('span', 'code', visit.id)], page.state, page.actions);
  return { title: `Message ${visit.id}`, content: [title, page.body] };
}
