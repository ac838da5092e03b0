// The dialog of an action on failed events: the count before it, and the progress after.
import { attempt, read, rest } from '../api/client.js';
import { poll } from '../api/polling.js';
import { fill, tag } from '../ui/dom.js';
import { count, counted, roughDuration } from '../ui/format.js';
import { patch } from '../ui/patch.js';
import { changesTable } from '../ui/payload.js';
import { button, labelled, problem } from '../ui/widgets.js';
import { batchCard, refusalList } from './batch_card.js';
import { orderFields } from './order_fields.js';
import { actOnIds, dryRun, startBatch } from './orders.js';

export const VERBS = { EDIT: 'Edit', RESUBMIT: 'Resubmit', DISCARD: 'Discard' };
const PARTICIPLES = { EDIT: 'edited', RESUBMIT: 'resubmitted', DISCARD: 'discarded' };
const TYPING_PAUSE_MS = 250;
const USUAL_RATE = 100;

/** @typedef {import('./orders.js').Tally} Tally */

/**
 * @typedef {object} OrderPlan
 * @property {Admin.Action} action
 * @property {import('./orders.js').Target} target
 * @property {string} subject The target, in words.
 * @property {boolean} [redirects]
 * @property {string} [payloadJson]
 * @property {AbortSignal} signal
 * @property {() => void} onActed Told on closing, if anything was done.
 */

/** @param {Admin.Order} order */
function isBlankEdit({ action, destination, operation, payload_json: payload, assignments }) {
  return action === 'EDIT' && !destination && !operation && !payload && !assignments?.length;
}

/** @param {Pick<Tally, 'done' | 'changes'>} tally */
function firstChanges({ done, changes }) {
  const caption = done > 1 && tag('p', 'muted', 'The first of them changes like this:');
  return changes.length > 0 && [caption, changesTable(changes)];
}

class OrderDialog {
  #rate = tag('input', { type: 'number', min: 0.001, step: 'any', placeholder: 'No limit' });
  #limit = tag('input', { type: 'number', min: 1, placeholder: 'All' });
  #settings = tag('div', 'stack');
  #report = tag('div', { class: 'stack', 'aria-live': 'polite' });
  #confirm = tag('button');
  #dismiss = button('Cancel', () => this.#dialog.close());
  #dialog = tag('dialog', { 'aria-labelledby': 'dialog-title', onclose: () => this.#end() });
  #closing = new AbortController();
  #counting = new AbortController();
  /** @type {{order: Admin.Order, tally: Tally} | undefined} What the button would carry out. */
  #counted;
  #hasActed = false;
  #plan;
  #signal;
  #fields;

  /** @param {OrderPlan} plan */
  constructor(plan) {
    this.#plan = plan;
    this.#signal = AbortSignal.any([plan.signal, this.#closing.signal]);
    this.#fields = orderFields({ ...plan, signal: this.#signal }, () => this.#count(0));
    if (plan.action === 'RESUBMIT' && 'search' in plan.target)
      this.#rate.value = String(USUAL_RATE);
    this.#confirm.className = plan.action === 'DISCARD' ? 'danger' : 'primary';
  }

  open() {
    const { action, subject, target } = this.#plan;
    fill(
      this.#settings,
      'search' in target &&
        tag(
          'div',
          'fields',
          labelled('Events a second', this.#rate),
          labelled('Only the first', this.#limit),
        ),
      this.#fields.node,
    );
    const form = tag(
      'form',
      'stack',
      tag('h2', { id: 'dialog-title' }, VERBS[action]),
      tag('p', 'muted prose', subject),
      this.#settings,
      this.#report,
      tag('div', 'row end', this.#dismiss, this.#confirm),
    );
    form.oninput = (event) =>
      event.target === this.#rate ? this.#showCount() : this.#count(TYPING_PAUSE_MS);
    form.onsubmit = (event) => {
      event.preventDefault();
      attempt(
        () => this.#carryOut(),
        (text) => this.#showRefusal(text),
      );
    };
    this.#dialog.append(form);
    document.body.append(this.#dialog);
    this.#dialog.showModal();
    this.#count(0);
  }

  #end() {
    this.#closing.abort();
    this.#dialog.remove();
    if (!this.#hasActed) return;
    // The button that opened the dialog may go with the events.
    document.querySelector('h1')?.focus({ preventScroll: true });
    this.#plan.onActed();
  }

  /** @param {import('../ui/dom.js').Content[]} report */
  #withhold(...report) {
    this.#counted = undefined;
    this.#confirm.disabled = true;
    this.#confirm.textContent = VERBS[this.#plan.action];
    patch(this.#report, ...report);
  }

  /** @param {string} text */
  #showRefusal(text) {
    this.#withhold(
      problem(
        text,
        ' ',
        button('Count again', () => this.#count(0), { class: 'small' }),
      ),
    );
  }

  /** @param {number} delayMs */
  #count(delayMs) {
    this.#counting.abort();
    this.#counting = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#counting.signal]);
    const order = this.#fields.read();
    if (isBlankEdit(order)) {
      this.#withhold(tag('p', 'callout plain', 'Say what is to change.'));
      return;
    }
    const { target } = this.#plan;
    const limited =
      'search' in target
        ? { search: { ...target.search, limit: this.#limit.value || '0' } }
        : target;
    this.#showCounting({ done: 0, changes: [] });
    attempt(
      async () => {
        await rest(delayMs, signal);
        this.#counted = {
          order,
          tally: await dryRun(order, limited, signal, (soFar) => this.#showCounting(soFar)),
        };
        this.#showCount();
      },
      (text) => this.#showRefusal(text),
    );
  }

  /** @param {Pick<Tally, 'done' | 'changes'>} soFar */
  #showCounting(soFar) {
    this.#withhold(
      tag('p', 'callout plain', `Counting… ${count(soFar.done)} so far`),
      firstChanges(soFar),
    );
  }

  #showCount() {
    if (!this.#counted) return;
    const { action } = this.#plan;
    const { done, refused, refusals, changes } = this.#counted.tally;
    const perSecond = Number(this.#rate.value);
    patch(
      this.#report,
      tag(
        'p',
        `callout ${action === 'DISCARD' ? 'bad' : 'busy'}`,
        tag('strong', '', `${counted(done, 'event')} will be ${PARTICIPLES[action]}.`),
        perSecond > 0 &&
          done > perSecond &&
          ` That takes about ${roughDuration((1000 * done) / perSecond)}.`,
        action === 'DISCARD' &&
          ' A discarded event is never delivered, and cannot be opened again.',
      ),
      refusalList(refused, refusals, 'would be refused'),
      firstChanges({ done, changes }),
    );
    this.#confirm.textContent = `${VERBS[action]} ${counted(done, 'event')}`;
    this.#confirm.disabled = done === 0;
  }

  async #carryOut() {
    if (!this.#counted) return;
    const { order, tally } = this.#counted;
    const { target } = this.#plan;
    this.#withhold(tag('p', 'callout plain', 'Waiting for the engine…'));
    if ('ids' in target) this.#showOutcome(await actOnIds(order, target));
    else this.#follow(await startBatch(order, tally, Number(this.#rate.value)));
    this.#settings.remove();
    this.#confirm.remove();
    this.#dismiss.textContent = 'Close';
    this.#dismiss.focus();
  }

  /** @param {Tally} tally */
  #showOutcome({ done, refused, refusals }) {
    this.#hasActed = done > 0;
    patch(
      this.#report,
      tag(
        'p',
        `callout ${done > 0 ? 'good' : 'bad'}`,
        `${counted(done, 'event')} ${PARTICIPLES[this.#plan.action]}.`,
      ),
      refusalList(refused, refusals, 'refused'),
    );
  }

  /** @param {Admin.Batch} started */
  #follow({ id }) {
    this.#hasActed = true;
    const refresh = poll(
      this.#signal,
      async () => {
        const { batch } = await read({ follow_batch: id }, this.#signal);
        patch(
          this.#report,
          batchCard(batch, true, refresh),
          batch.ended_ms === '0' && tag('p', 'muted', 'The batch goes on if you close this.'),
        );
      },
      (text) => patch(this.#report, problem(text)),
    );
  }
}

/** @param {OrderPlan} plan */
export function openOrderDialog(plan) {
  new OrderDialog(plan).open();
}
