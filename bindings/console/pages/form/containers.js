// The editors that hold others: lists, maps, oneofs, and values that may be unset or masked.
// Each makes an inner editor only when it is needed, so a recursive type comes to an end.
import { fill, focusWithin, tag } from '../ui/dom.js';
import { button, options } from '../ui/widgets.js';
import { textEditor } from './scalars.js';

export const MASK = '[masked]';

/** @typedef {import('./scalars.js').Editor} Editor */
/** @typedef {(value: unknown, path: string) => Editor} Maker */

/**
 * @param {string} text
 * @param {string} path
 * @param {() => void} onclick
 */
function tool(text, path, onclick) {
  return button(text, onclick, { class: 'small quiet', 'aria-label': `${text} ${path}` });
}

/**
 * An item keeps the number that it began with, so no name changes under a screen reader.
 * @param {Maker} make
 * @param {unknown[]} values
 * @param {string} path
 * @returns {{node: HTMLElement, read: () => unknown[]}}
 */
export function listEditor(make, values, path) {
  /** @type {Set<Editor>} */
  const items = new Set();
  const adder = tool('Add to', path, () => focusWithin(add(undefined)));
  const node = tag('div', 'items', adder);
  let madeCount = 0;

  /** @param {unknown} value */
  function add(value) {
    const itemPath = `${path}[${madeCount++}]`;
    const item = make(value, itemPath);
    const row = tag(
      'div',
      'item',
      item.node,
      tool('Remove', itemPath, () => {
        items.delete(item);
        row.remove();
        adder.focus();
      }),
    );
    items.add(item);
    adder.before(row);
    return row;
  }

  adder.textContent = 'Add';
  values.forEach(add);
  return { node, read: () => [...items].map((item) => item.read()) };
}

/**
 * @param {string} keyKind
 * @param {Maker} make
 * @param {object} map
 * @param {string} path
 * @returns {Editor}
 */
export function mapEditor(keyKind, make, map, path) {
  /** @type {Maker} */
  function makeEntry(entry, entryPath) {
    const [key, value] = Array.isArray(entry) ? entry : [];
    const keyEditor = textEditor(keyKind, key, `${entryPath} key`);
    const valueEditor = make(value, `${entryPath} value`);
    return {
      node: tag('div', 'entry', keyEditor.node, valueEditor.node),
      read: () => [keyEditor.read(), valueEditor.read()],
    };
  }
  const list = listEditor(makeEntry, Object.entries(map), path);

  // Of two entries with one key, one would be lost in silence.
  function read() {
    const entries = /** @type {[string, unknown][]} */ (list.read());
    const result = Object.fromEntries(entries);
    const hasTwins = Object.keys(result).length < entries.length;
    list.node.toggleAttribute('data-mistake', hasTwins);
    if (hasTwins) list.node.dataset.mistake = `Two entries of ${path} have the same key.`;
    return result;
  }
  return { node: list.node, read };
}

/**
 * @param {Maker} make
 * @param {unknown} value
 * @param {string} path
 * @returns {Editor}
 */
export function optionalEditor(make, value, path) {
  const node = tag('div', 'item');
  let inner = value === undefined ? undefined : make(value, path);

  function toggle() {
    inner = inner ? undefined : make(undefined, path);
    draw();
    focusWithin(node);
  }
  function draw() {
    fill(
      node,
      inner?.node ?? tag('span', 'muted unset', 'unset'),
      tool(inner ? 'Unset' : 'Set', path, toggle),
    );
  }

  draw();
  return { node, read: () => inner?.read() };
}

/**
 * The mask is sent back as it came, and the engine then keeps what it hides.
 * @param {Maker} make
 * @param {string} path
 * @returns {Editor}
 */
export function maskedEditor(make, path) {
  const node = tag('div', 'item');
  /** @type {Editor | undefined} */
  let inner;

  function toggle() {
    inner = inner ? undefined : make(undefined, path);
    draw();
    focusWithin(node);
  }
  function draw() {
    fill(
      node,
      inner?.node ?? tag('span', 'muted unset code', MASK),
      tool(inner ? 'Keep' : 'Replace', path, toggle),
    );
  }

  draw();
  return { node, read: () => (inner ? inner.read() : MASK) };
}

/**
 * Reads as an object of the chosen member alone.
 * @param {Map<string, () => Editor>} members
 * @param {string} chosen Empty for none.
 * @param {string} path
 * @returns {{node: HTMLElement, read: () => Record<string, unknown>}}
 */
export function oneofEditor(members, chosen, path) {
  /** @type {Map<string, Editor | undefined>} What was typed outlasts a look at another member. */
  const made = new Map();
  const slot = tag('div');
  const names = ['', ...members.keys()];
  const select = tag(
    'select',
    { 'aria-label': path, onchange: draw },
    options(
      names.map((name) => [name, name || 'unset']),
      chosen,
    ),
  );

  function draw() {
    if (!made.has(select.value)) made.set(select.value, members.get(select.value)?.());
    fill(slot, made.get(select.value)?.node);
  }

  draw();
  return {
    node: tag('div', 'items', select, slot),
    read: () => (select.value ? { [select.value]: made.get(select.value)?.read() } : {}),
  };
}
