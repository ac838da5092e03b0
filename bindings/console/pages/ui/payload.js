// Shows a payload, and the difference that an edit makes to one.
import { tag } from './dom.js';
import { count, counted } from './format.js';
import { table } from './widgets.js';

const BYTES_PER_LINE = 16;
const MOST_BYTES = 4096;

/**
 * @param {string} bytes One character for each.
 * @param {number} offset
 */
function hexLine(bytes, offset) {
  const part = bytes.slice(offset, offset + BYTES_PER_LINE);
  const digits = [...part].map((byte) => byte.charCodeAt(0).toString(16).padStart(2, '0'));
  const place = offset.toString(16).padStart(4, '0');
  return `${place}  ${digits.join(' ').padEnd(BYTES_PER_LINE * 3)} ${part.replace(/[^ -~]/g, '.')}`;
}

/** @param {string} base64 */
function bytesView(base64) {
  const bytes = atob(base64);
  const length = Math.ceil(Math.min(bytes.length, MOST_BYTES) / BYTES_PER_LINE);
  const lines = Array.from({ length }, (_, line) => hexLine(bytes, line * BYTES_PER_LINE));
  const cut = bytes.length > MOST_BYTES ? ` These are the first ${count(MOST_BYTES)}.` : '';
  return tag(
    'div',
    'stack',
    tag('p', '', `It does not decode: ${counted(bytes.length, 'byte')}.${cut}`),
    length > 0 && tag('pre', 'bytes', lines.join('\n')),
  );
}

/** @param {Admin.Payload} payload */
export function payloadView({ json, raw, hidden_size: hiddenSize }) {
  // In this JSON a 64-bit number is a string, so parsing loses none of it.
  if (json !== undefined) return tag('pre', '', JSON.stringify(JSON.parse(json), null, 2));
  if (hiddenSize === undefined) return bytesView(raw ?? '');
  const size = counted(hiddenSize, 'byte');
  return tag('p', '', `It does not decode: ${size}, hidden since a field may be sensitive.`);
}

/**
 * @param {'del' | 'ins'} side
 * @param {string} value
 */
function sideOf(side, value) {
  return value ? tag(side, '', value) : tag('span', 'muted', 'unset');
}

/** @param {Admin.Change[]} changes */
export function changesTable(changes) {
  return tag(
    'div',
    'changes',
    table(changes, (change) => change.field, [
      ['Field', (change) => change.field],
      ['Before', (change) => sideOf('del', change.before)],
      ['After', (change) => sideOf('ins', change.after)],
    ]),
  );
}

/** @param {Admin.Change} change */
export function changeLine({ field, before, after }) {
  return tag('div', 'changes', `${field}: `, sideOf('del', before), ' → ', sideOf('ins', after));
}
