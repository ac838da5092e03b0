// The dialog that moves or deletes messages: the count before it, and the progress after.
import { attempt, read } from '../api/client.js';
import { refusalList } from '../failed/batch_card.js';
import { editFields } from '../failed/order_fields.js';
import { messageAddress } from '../ui/addresses.js';
import { tag } from '../ui/dom.js';
import { count, counted } from '../ui/format.js';
import { warn } from '../ui/notice.js';
import { patch } from '../ui/patch.js';
import { button, labelled, options, problem } from '../ui/widgets.js';
import { carryOut, dryRun } from './message_orders.js';

const VERBS = { MOVE: 'Move', DELETE: 'Delete' };
const PARTICIPLES = { MOVE: 'moved', DELETE: 'deleted' };
/** The engine words its advice for the command. */
const ADVICE = [
  ['Name a destination with --to', 'Choose a destination'],
  ['replace it whole, with --payload', 'give it a whole new payload'],
  ['an --operation', 'an operation'],
];

/** @typedef {import('./message_orders.js').Tally} Tally */

/**
 * @typedef {object} MessagePlan
 * @property {Admin.MessageAction} action
 * @property {Admin.Selection} selection
 * @property {string} subject The selection, in words.
 * @property {AbortSignal} signal
 * @property {() => void} onActed Told on closing, if anything may have been done.
 */

/**
 * @param {string} source
 * @param {AbortSignal} signal
 */
function targetChoice(source, signal) {
  const select = tag('select', '', options([['', 'Back to where each came from']], ''));
  attempt(async () => {
    const { status } = await read({ get_status: {} }, signal);
    const others = status.destinations.filter((each) => each.name !== source && !each.is_backout);
    select.append(
      ...options(
        others.map(({ name }) => [name, name]),
        '',
      ),
    );
  }, warn);
  return select;
}

class MessageDialog {
  #settings = tag('div', 'stack');
  #edit = editFields(() => this.#count());
  #report = tag('div', { class: 'stack', 'aria-live': 'polite' });
  #confirm = tag('button');
  #dismiss = button('Cancel', () => this.#dialog.close());
  #dialog = tag('dialog', { 'aria-labelledby': 'dialog-title', onclose: () => this.#end() });
  #closing = new AbortController();
  #counting = new AbortController();
  /** @type {{order: import('./message_orders.js').Order, tally: Tally} | undefined} */
  #counted;
  #hasActed = false;
  #plan;
  #signal;
  #target;

  /** @param {MessagePlan} plan */
  constructor(plan) {
    this.#plan = plan;
    this.#signal = AbortSignal.any([plan.signal, this.#closing.signal]);
    this.#target =
      plan.action === 'MOVE' ? targetChoice(plan.selection.destination, this.#signal) : undefined;
    this.#confirm.className = plan.action === 'DELETE' ? 'danger' : 'primary';
  }

  open() {
    const { action, subject } = this.#plan;
    if (this.#target) {
      this.#settings.append(
        tag('div', 'fields', labelled('Destination', this.#target)),
        tag(
          'details',
          '',
          tag('summary', '', 'Edit on the way'),
          tag('div', 'stack', this.#edit.nodes),
        ),
      );
    }
    const form = tag(
      'form',
      'stack',
      tag('h2', { id: 'dialog-title' }, VERBS[action]),
      tag('p', 'muted prose', subject),
      this.#target && this.#settings,
      this.#report,
      tag('div', 'row end', this.#dismiss, this.#confirm),
    );
    form.oninput = () => this.#count();
    form.onsubmit = (event) => {
      event.preventDefault();
      attempt(
        () => this.#carryOut(),
        (text) => this.#report.append(problem(text)),
      );
    };
    this.#dialog.append(form);
    document.body.append(this.#dialog);
    this.#dialog.showModal();
    this.#count();
  }

  #end() {
    this.#closing.abort();
    this.#dialog.remove();
    if (!this.#hasActed) return;
    // The button that opened the dialog may go with the messages.
    document.querySelector('h1')?.focus({ preventScroll: true });
    this.#plan.onActed();
  }

  /** @param {import('../ui/dom.js').Content} report */
  #withhold(report) {
    this.#counted = undefined;
    this.#confirm.disabled = true;
    this.#confirm.textContent = VERBS[this.#plan.action];
    patch(this.#report, report);
  }

  #count() {
    this.#counting.abort();
    this.#counting = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#counting.signal]);
    const order = {
      action: this.#plan.action,
      destination: this.#target?.value ?? '',
      edit: this.#edit.read(),
    };
    const onProgress = (/** @type {{done: number}} */ { done }) =>
      this.#withhold(tag('p', 'callout plain', `Counting… ${count(done)} so far`));
    onProgress({ done: 0 });
    attempt(
      async () => {
        const tally = await dryRun(order, this.#plan.selection, { signal, onProgress });
        this.#counted = { order, tally };
        this.#showCount(tally);
      },
      (text) => this.#withhold(problem(text)),
    );
  }

  /**
   * @param {Tally} tally
   * @param {string} fate
   */
  #refusalsOf({ refused, refusals }, fate) {
    const reworded = refusals.map(({ id, text }) => ({
      id,
      text: ADVICE.reduce((advice, [from, to]) => advice.replace(from, to), text),
    }));
    return refusalList(refused, reworded, fate, 'message', (id) =>
      messageAddress(this.#plan.selection.destination, id),
    );
  }

  /** @param {Tally} tally */
  #showCount(tally) {
    const { action } = this.#plan;
    const amount = counted(tally.done, 'message');
    patch(
      this.#report,
      tag(
        'p',
        `callout ${action === 'DELETE' ? 'bad' : 'busy'}`,
        tag('strong', '', `${amount} will be ${PARTICIPLES[action]}.`),
        action === 'DELETE' && ' A deleted message is gone for good.',
      ),
      this.#refusalsOf(tally, 'would be refused'),
    );
    this.#confirm.textContent = `${VERBS[action]} ${amount}`;
    this.#confirm.disabled = tally.done === 0;
  }

  async #carryOut() {
    if (!this.#counted) return;
    const { order, tally } = this.#counted;
    const participle = PARTICIPLES[order.action];
    const onProgress = (/** @type {{done: number}} */ { done }) =>
      this.#withhold(
        tag(
          'p',
          'callout plain',
          `${count(done)} of ${count(tally.done)} ${participle}. Closing this stops it.`,
        ),
      );
    this.#hasActed = true;
    this.#settings.remove();
    this.#confirm.remove();
    this.#dismiss.textContent = 'Close';
    this.#dismiss.focus();
    onProgress({ done: 0 });
    const outcome = await carryOut(order, tally, { signal: this.#signal, onProgress });
    patch(
      this.#report,
      tag(
        'p',
        `callout ${outcome.done > 0 ? 'good' : 'bad'}`,
        `${counted(outcome.done, 'message')} ${participle}.`,
      ),
      outcome.remark && tag('p', 'muted prose', outcome.remark),
      this.#refusalsOf(outcome, 'refused'),
    );
  }
}

/**
 * The buttons that open it.
 * @param {Omit<MessagePlan, 'action'>} plan
 * @param {string} amount Follows the verb, such as " all".
 */
export function messageButtons(plan, amount) {
  return /** @type {Admin.MessageAction[]} */ (['MOVE', 'DELETE']).map((action) =>
    button(`${VERBS[action]}${amount}…`, () => new MessageDialog({ ...plan, action }).open(), {
      class: action === 'MOVE' ? 'primary' : '',
    }),
  );
}
