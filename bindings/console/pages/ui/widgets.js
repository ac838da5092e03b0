// The small pieces that all views are made of.
import { tag } from './dom.js';

/** @typedef {import('./dom.js').Content} Content */

/** @type {Record<string, string | undefined>} */
const TONES = {
  active: 'good',
  resolved: 'good',
  done: 'good',
  completed: 'good',
  exit: 'good',
  resubmitted: 'busy',
  running: 'busy',
  counting: 'busy',
  paused: 'busy',
  closed: 'busy',
  in_process: 'busy',
  consumed: 'busy',
  in_breakpoint: 'busy',
  scheduled: 'busy',
  committing: 'busy',
  prepared: 'warning',
  awaiting_retry: 'warning',
  suspended: 'warning',
  stopped: 'warning',
  completed_with_discarded_messages: 'warning',
  held: 'warning',
  stopping: 'warning',
  fault: 'warning',
  timeout: 'warning',
  exception: 'warning',
  rejected: 'warning',
  expired: 'warning',
  unrouted: 'warning',
  open: 'bad',
  suspended_not_resumable: 'bad',
  blocked: 'bad',
  crash: 'bad',
  failure: 'bad',
};

/** @param {string} word A state, a phase or a reason. */
export function toneOf(word) {
  return TONES[word.toLowerCase()] ?? 'plain';
}

/** @param {string} word */
export function badge(word) {
  return tag('span', `badge ${toneOf(word)}`, word.toLowerCase().replaceAll('_', ' '));
}

/**
 * @param {string} href
 * @param {Content} content
 * @param {string} [style]
 */
export function link(href, content, style) {
  return tag('a', { href, class: style }, content);
}

/**
 * @param {string} text
 * @param {() => unknown} onclick
 * @param {{class?: string, 'aria-label'?: string, 'data-key'?: string, disabled?: boolean}} traits
 */
export function button(text, onclick, traits = {}) {
  return tag('button', { type: 'button', onclick, ...traits }, text);
}

/**
 * @param {string} text
 * @param {HTMLElement} control
 */
export function labelled(text, control) {
  return tag('label', 'labelled', tag('span', '', text), control);
}

/**
 * @param {[value: string, text: string][]} choices
 * @param {string} chosen
 */
export function options(choices, chosen) {
  return choices.map(([value, text]) => tag('option', { value, selected: value === chosen }, text));
}

/**
 * @param {Content} title
 * @param {Content[]} beside
 */
export function heading(title, ...beside) {
  return tag('div', 'heading', tag('h1', { tabindex: -1 }, title), ...beside);
}

/**
 * @param {string} title
 * @param {Content} tools What stands beside the title.
 * @param {Content[]} content
 */
export function panel(title, tools, ...content) {
  const header = tag('header', '', tag('h2', '', title), tag('div', 'row', tools));
  return tag(
    'section',
    { class: 'panel', 'aria-label': title, 'data-key': title },
    header,
    ...content,
  );
}

/**
 * @param {string} title
 * @param {Content} [advice]
 */
export function empty(title, advice) {
  return tag('div', 'empty', tag('strong', '', title), advice && tag('p', '', advice));
}

/** @param {Content[]} content */
export function problem(...content) {
  return tag('div', { class: 'callout bad', role: 'alert' }, ...content);
}

/** @param {[name: string, value: Content][]} entries Those with no value are left out. */
export function facts(entries) {
  const given = entries.filter(([, value]) => value);
  return tag(
    'dl',
    'facts',
    given.map(([name, value]) => tag('div', '', tag('dt', '', name), tag('dd', '', value))),
  );
}

/**
 * @template Row
 * @typedef {[title: Content, cellOf: (row: Row) => Content, style?: string]} Column
 */

/**
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => string} keyOf
 * @param {(Column<Row> | false)[]} columns
 */
export function table(rows, keyOf, columns) {
  const shown = columns.filter((column) => column !== false);
  const titles = shown.map(([title, , style]) => tag('th', { scope: 'col', class: style }, title));
  const lines = rows.map((row) => {
    const cells = shown.map(([, cellOf, style]) => tag('td', style, cellOf(row)));
    return tag('tr', { 'data-key': keyOf(row) }, cells);
  });
  return tag(
    'div',
    'scroller',
    tag('table', '', tag('thead', '', tag('tr', '', titles)), tag('tbody', '', lines)),
  );
}

/** @param {string} text For screen readers alone. */
export function unseen(text) {
  return tag('span', 'unseen', text);
}
