// The payload of a failed event. An edit shows its difference first, and never overwrites another.
import { attempt, command, read } from '../api/client.js';
import { actOnIds, dryRun } from '../failed/orders.js';
import { merge } from '../form/merge.js';
import { messageEditor } from '../form/message.js';
import { fill, tag } from '../ui/dom.js';
import { announce } from '../ui/notice.js';
import { changesTable, payloadView } from '../ui/payload.js';
import { button, panel, problem } from '../ui/widgets.js';

export class PayloadEditor {
  #tools = tag('div', 'row');
  #body = tag('div', 'stack');
  #review = tag('div', { class: 'stack review', tabindex: -1 });
  #form = tag('form', 'padded stack', this.#body, this.#review);
  node = panel('Payload', this.#tools, this.#form);
  /** @type {Admin.Event} As it was when the form was made. */
  #event;
  /** @type {import('../form/scalars.js').Editor | undefined} */
  #editor;
  /** @type {unknown} What the form read before anything was typed. */
  #untouched;
  #isSpent = false;
  #visit;
  #onAudited;

  /**
   * @param {Admin.Event} event
   * @param {import('../shell/navigation.js').Visit} visit
   * @param {() => void} onAudited
   */
  constructor(event, visit, onAudited) {
    this.#event = event;
    this.#visit = visit;
    this.#onAudited = onAudited;
    this.#form.onsubmit = (submission) => {
      submission.preventDefault();
      this.#run(() => this.#showDifference());
    };
    // A difference that is out of date must not be saved.
    this.#body.oninput = () => fill(this.#review);
    const onclick = (/** @type {Event} */ { target }) => {
      if (target instanceof HTMLButtonElement) fill(this.#review);
    };
    this.#body.addEventListener('click', onclick, { capture: true });
    this.reset(event);
  }

  /** The payload as it is in the form, if that has been changed. */
  get typedJson() {
    const typed = JSON.stringify(this.#editor?.read());
    return typed === JSON.stringify(this.#untouched) ? undefined : typed;
  }

  get target() {
    return { ids: [this.#event.id], revision: this.#event.revision };
  }

  /** @param {Admin.Event} event The newest version, which is shown unless typing would be lost. */
  offer(event) {
    if (BigInt(event.revision) < BigInt(this.#event.revision)) return; // It was read before a save.
    const isNew = event.revision !== this.#event.revision || event.state !== this.#event.state;
    if (isNew && (this.typedJson === undefined || this.#isSpent)) this.reset(event);
  }

  /** What was typed has gone into an order, so the next version may replace it. */
  release() {
    this.#isSpent = true;
  }

  /** @param {Admin.Event} event */
  reset(event) {
    const json = event.payload?.json;
    this.#event = event;
    this.#isSpent = false;
    this.#editor =
      this.#isEditable() && json !== undefined ? this.#editorOf(JSON.parse(json)) : undefined;
    this.#untouched = this.#editor?.read();
    this.#draw();
  }

  /** @param {Admin.Event} event */
  #resetKeepingTyped(event) {
    const [base, mine] = [this.#untouched, this.#editor?.read()];
    this.reset(event);
    if (mine === undefined || !this.#isEditable()) return;
    this.#editor = this.#editorOf(merge(base, mine, this.#untouched));
    this.#draw();
  }

  #isEditable() {
    return this.#visit.canAct && this.#event.state === 'open' && this.#event.types.length > 0;
  }

  /** @param {unknown} value */
  #editorOf(value) {
    return messageEditor(this.#event.types, this.#event.types[0].name, value, '');
  }

  #draw() {
    const { payload, types } = this.#event;
    fill(this.#review);
    fill(
      this.#tools,
      tag('span', 'code muted', types[0]?.name),
      this.#visit.canAct &&
        payload?.is_masked &&
        button('Reveal', () => this.#run(() => this.#reveal()), {
          class: 'small',
          'aria-label': 'Reveal masked values, which is audited',
        }),
    );
    fill(
      this.#body,
      payload && (payload.json === undefined || !this.#editor) && payloadView(payload),
      this.#editor?.node,
      this.#isEditable() && tag('div', 'row', this.#buttons()),
    );
  }

  #buttons() {
    if (this.#editor) {
      return [
        tag('button', 'primary', 'Review changes'),
        button('Undo all', () => this.#startOver(this.#event)),
      ];
    }
    return button(`Replace with a ${this.#event.types[0].name}`, () => {
      this.#editor = this.#editorOf(undefined);
      this.#draw();
      this.#body.querySelector('input')?.focus();
    });
  }

  /** @param {Admin.Event} event */
  #startOver(event) {
    this.reset(event);
    this.#tell(tag('p', 'muted', 'This is the payload as it is stored.'));
  }

  /** @param {import('../ui/dom.js').Content[]} content */
  #tell(...content) {
    fill(this.#review, ...content);
    this.#review.focus();
    this.#review.scrollIntoView({ block: 'nearest' });
  }

  /** @param {() => Promise<void>} work */
  #run(work) {
    attempt(work, (text) => this.#tell(problem(text)));
  }

  async #readCurrent() {
    return (await read({ show_event: { id: this.#event.id } }, this.#visit.signal)).event;
  }

  async #reveal() {
    const { event } = await command({ show_event: { id: this.#event.id, reveal: true } });
    this.#resetKeepingTyped(event);
    this.#onAudited();
    announce('Revealed. The audit log has an entry of this.');
  }

  /** @returns {boolean} Whether the form is sound. If not, it says why. */
  checkForm() {
    this.#editor?.read();
    const mistake = this.#body.querySelector('[data-mistake]')?.getAttribute('data-mistake');
    if (mistake) this.#tell(problem(mistake));
    return !mistake && this.#form.reportValidity();
  }

  async #showDifference() {
    if (!this.checkForm()) return;
    const json = this.typedJson;
    if (json === undefined) {
      this.#tell(tag('p', 'callout plain', 'Nothing has been changed.'));
      return;
    }
    const { refusals, changes } = await dryRun(
      { action: 'EDIT', payload_json: json },
      this.target,
      this.#visit.signal,
    );
    if (json !== this.typedJson) return;
    if (refusals.length > 0) {
      await this.#explain(refusals[0]);
      return;
    }
    this.#tell(
      tag('h3', '', 'The difference'),
      changes.length > 0 ? changesTable(changes) : tag('p', 'muted', 'No value differs.'),
      tag(
        'div',
        'row',
        button('Save', () => this.#run(() => this.#save('EDIT', json)), { class: 'primary' }),
        button('Save and resubmit', () => this.#run(() => this.#save('RESUBMIT', json))),
      ),
    );
  }

  /**
   * @param {Admin.Action} action
   * @param {string} json
   */
  async #save(action, json) {
    this.#tell(tag('p', 'muted', 'Saving…'));
    const { refusals } = await actOnIds({ action, payload_json: json }, this.target);
    if (refusals.length > 0) {
      await this.#explain(refusals[0]);
      return;
    }
    this.reset(await this.#readCurrent());
    this.#tell(tag('p', 'callout good', action === 'EDIT' ? 'Saved.' : 'Saved and resubmitted.'));
    this.#onAudited();
  }

  /** @param {Admin.Refusal} refusal */
  async #explain(refusal) {
    const current = await this.#readCurrent();
    if (current.revision === this.#event.revision || current.state !== 'open') {
      this.#tell(problem(`Nothing was saved: ${refusal.text}`));
      return;
    }
    const author = current.changed_by && ` by ${current.changed_by}`;
    const carryOver = () => {
      this.#resetKeepingTyped(current);
      this.#run(() => this.#showDifference());
    };
    this.#tell(
      problem(
        tag('strong', '', `This event has been changed${author} since you read it.`),
        ' Nothing was saved, and what you typed is still in the form.',
      ),
      tag(
        'div',
        'row',
        button('Put my changes on top of theirs', carryOver, { class: 'primary' }),
        button('Drop my changes', () => this.#startOver(current)),
      ),
    );
  }
}
