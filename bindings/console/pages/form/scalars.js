// The editors of single values. A number stays text all the way, so that 64 bits arrive intact.
import { tag } from '../ui/dom.js';
import { options } from '../ui/widgets.js';

/**
 * @typedef {object} Editor
 * @property {HTMLElement} node
 * @property {() => unknown} read Gives protobuf's JSON form, or undefined for what is unset.
 */

/**
 * @param {string} kind
 * @param {string} text
 */
function integerMistake(kind, text) {
  const bits = kind.endsWith('64') ? 64n : 32n;
  const least = /^(uint|fixed)/.test(kind) ? 0n : -(2n ** (bits - 1n));
  const most = least + 2n ** bits - 1n;
  const fits = /^-?\d+$/.test(text) && BigInt(text) >= least && BigInt(text) <= most;
  return fits ? '' : `Give a whole number from ${least} to ${most}.`;
}

/**
 * @param {string} kind
 * @param {string} text
 */
function mistakeIn(kind, text) {
  if (kind === 'string') return '';
  if (kind === 'bytes') return /^[\w+/-]*={0,2}$/.test(text) ? '' : 'Give the bytes in base64.';
  if (kind === 'bool') return /^(true|false)$/.test(text) ? '' : 'Give true or false.';
  if (kind !== 'float' && kind !== 'double') return integerMistake(kind, text);
  return /^(NaN|-?Infinity|-?\d+(\.\d+)?(e[+-]?\d+)?)$/i.test(text) ? '' : 'Give a number.';
}

/**
 * @param {string} kind
 * @param {unknown} value
 * @param {string} path
 * @returns {Editor & {node: HTMLInputElement | HTMLTextAreaElement}}
 */
export function textEditor(kind, value, path) {
  const blank = { string: '', bytes: '', bool: 'false' }[kind] ?? '0';
  const text = Object.is(value, -0) ? '-0' : String(value ?? blank);
  const node = tag(/[\r\n]/.test(text) ? 'textarea' : 'input', {
    'aria-label': path,
    spellcheck: 'false',
    autocomplete: 'off',
  });
  node.value = text;
  node.oninput = () => node.setCustomValidity(mistakeIn(kind, node.value));
  // A control changes line ends, so what nobody has touched is given back as it came.
  const shown = node.value;
  return { node, read: () => (node.value === shown ? text : node.value) };
}

/**
 * @param {unknown} value
 * @param {string} path
 * @returns {Editor}
 */
export function boolEditor(value, path) {
  const node = tag('input', { type: 'checkbox', 'aria-label': path, checked: value === true });
  return { node, read: () => node.checked };
}

/**
 * @param {string[]} choices
 * @param {unknown} value A number, if the type has no name for it.
 * @param {string} path
 * @returns {Editor}
 */
export function enumEditor(choices, value, path) {
  const chosen = String(value ?? choices[0]);
  const names = choices.includes(chosen) ? choices : [...choices, chosen];
  const node = tag(
    'select',
    { 'aria-label': path },
    options(
      names.map((name) => [name, name]),
      chosen,
    ),
  );
  return { node, read: () => (choices.includes(node.value) ? node.value : value) };
}

/** @param {string} text */
function jsonMistake(text) {
  let mistake = '';
  try {
    JSON.parse(text, (_, value) => {
      if (Number.isInteger(value) && !Number.isSafeInteger(value))
        mistake = 'Put quotes around a number this large, or it would be rounded.';
      return value;
    });
  } catch {
    return 'Give JSON. A text needs double quotes.';
  }
  return mistake;
}

/** @type {Record<string, unknown>} */
const WELL_KNOWN_BLANKS = {
  Timestamp: '1970-01-01T00:00:00Z',
  Duration: '0s',
  FieldMask: '',
  ListValue: [],
  Value: '',
  StringValue: '',
  BytesValue: '',
  BoolValue: false,
  Int32Value: 0,
  UInt32Value: 0,
  Int64Value: '0',
  UInt64Value: '0',
  FloatValue: 0,
  DoubleValue: 0,
};

/**
 * For the well-known types, each of which has a JSON form of its own.
 * @param {string} shortName
 * @param {unknown} value
 * @param {string} path
 * @returns {Editor}
 */
export function jsonEditor(shortName, value, path) {
  const first = value === undefined ? (WELL_KNOWN_BLANKS[shortName] ?? {}) : value;
  const node = tag(
    'textarea',
    { 'aria-label': path, rows: 1, spellcheck: 'false' },
    JSON.stringify(first, null, 2),
  );
  node.oninput = () => node.setCustomValidity(jsonMistake(node.value));
  return { node, read: () => (node.validity.valid ? JSON.parse(node.value) : node.value) };
}
