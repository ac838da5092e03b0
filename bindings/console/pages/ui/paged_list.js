// A list that grows by the page, and says while its search is still going.
import { attempt } from '../api/client.js';
import { PAGE_SIZE } from '../api/pages.js';
import { tag } from './dom.js';
import { count } from './format.js';
import { patch } from './patch.js';
import { button } from './widgets.js';

/**
 * @template Row
 * @typedef {object} ListPlan
 * @property {AbortSignal} signal
 * @property {(signal: AbortSignal) => import('../api/pages.js').Pages<Row>} open
 * @property {(rows: Row[]) => Node} draw
 * @property {() => Node} drawEmpty
 * @property {(text: string) => void} tell Takes a refusal.
 */

/** @template Row */
export class PagedList {
  node = tag('div');
  /** @type {Row[]} */
  rows = [];
  /** @type {'searching' | 'resting' | 'ended' | 'refused'} */
  #phase = 'searching';
  #search = new AbortController();
  #remark = '';
  #plan;
  #pages;

  /** @param {ListPlan<Row>} plan */
  constructor(plan) {
    this.#plan = plan;
    this.#pages = this.#open();
    queueMicrotask(() => this.#extend());
  }

  #open() {
    return this.#plan.open(AbortSignal.any([this.#plan.signal, this.#search.signal]));
  }

  get isSettled() {
    return this.#phase === 'resting' || this.#phase === 'ended';
  }

  reload() {
    this.#search.abort();
    this.#search = new AbortController();
    this.#pages = this.#open();
    this.rows = [];
    this.#extend();
  }

  #extend() {
    this.#phase = 'searching';
    this.redraw();
    attempt(
      () => this.#gather(this.rows.length + PAGE_SIZE),
      (text) => {
        this.#phase = 'refused';
        this.redraw();
        this.#plan.tell(text);
      },
    );
  }

  /** @param {number} wanted */
  async #gather(wanted) {
    const pages = this.#pages;
    while (this.#phase === 'searching') {
      const { value } = await pages.next();
      if (pages !== this.#pages) return;
      this.rows.push(...(value?.rows ?? []));
      this.#remark = value?.remark ?? '';
      if (!value || value.isLast) this.#phase = 'ended';
      else if (this.rows.length >= wanted) this.#phase = 'resting';
      this.redraw();
    }
  }

  #footer() {
    const shown = count(this.rows.length);
    const texts = {
      searching: `Searching… ${shown} found so far`,
      resting: `The first ${shown}`,
      ended: this.#remark || `${shown} in all`,
      refused: 'The search was refused.',
    };
    // The button stays during a search, so that it keeps the focus.
    const mayGrow =
      this.#phase === 'resting' || (this.#phase === 'searching' && this.rows.length >= PAGE_SIZE);
    return tag(
      'footer',
      '',
      tag('span', { role: 'status' }, texts[this.#phase]),
      mayGrow && button('Show more', () => this.#phase === 'resting' && this.#extend()),
    );
  }

  redraw() {
    if (this.#phase === 'ended' && this.rows.length === 0) patch(this.node, this.#plan.drawEmpty());
    else patch(this.node, this.rows.length > 0 && this.#plan.draw(this.rows), this.#footer());
  }
}
