// Makes the form of a message from its type.
import { tag } from '../ui/dom.js';
import {
  listEditor,
  mapEditor,
  MASK,
  maskedEditor,
  oneofEditor,
  optionalEditor,
} from './containers.js';
import { boolEditor, enumEditor, jsonEditor, textEditor } from './scalars.js';

const WELL_KNOWN = 'google.protobuf.';

/** @typedef {import('./scalars.js').Editor} Editor */
/** @typedef {import('./containers.js').Maker} Maker */

/**
 * @param {Admin.Type[]} types
 * @param {Admin.Field} field
 * @returns {Maker} Of one value of the field.
 */
function singleMaker(types, field) {
  return (value, path) => {
    if (field.is_sensitive && value === MASK) return maskedEditor(singleMaker(types, field), path);
    if (field.type) return messageEditor(types, field.type, value, path);
    if (field.kind === 'enum') return enumEditor(field.choices, value, path);
    return field.kind === 'bool' ? boolEditor(value, path) : textEditor(field.kind, value, path);
  };
}

/**
 * @param {Admin.Type[]} types
 * @param {Admin.Field} field
 * @returns {Maker} Of all of the field.
 */
function wholeMaker(types, field) {
  const make = singleMaker(types, field);
  return (value, path) => {
    if (field.is_sensitive && value === MASK) return maskedEditor(wholeMaker(types, field), path);
    if (field.key_kind) return mapEditor(field.key_kind, make, value ?? {}, path);
    if (field.is_list) return listEditor(make, Array.isArray(value) ? value : [], path);
    return field.has_presence ? optionalEditor(make, value, path) : make(value, path);
  };
}

/** @param {Admin.Field} field */
function typeText(field) {
  const single =
    field.type.split('.').pop() || (field.kind === 'bytes' ? 'bytes, base64' : field.kind);
  if (field.key_kind) return `map of ${single}`;
  if (field.is_list) return `list of ${single}`;
  return field.type.startsWith(WELL_KNOWN) ? `${single}, JSON` : single;
}

/**
 * @param {string} name
 * @param {string} type
 * @param {HTMLElement} control
 */
function fieldRow(name, type, control) {
  return tag('div', 'field', tag('div', 'field-name', name, ' ', tag('small', '', type)), control);
}

/**
 * @param {Admin.Type[]} types
 * @param {Admin.Field[]} fields One field, or the members of a oneof.
 * @param {Map<string, unknown>} values
 * @param {string} prefix
 * @returns {{node: HTMLElement, read: () => Record<string, unknown>}}
 */
function rowEditor(types, fields, values, prefix) {
  const [field] = fields;
  if (!field.oneof_name) {
    const editor = wholeMaker(types, field)(values.get(field.name), prefix + field.name);
    return {
      node: fieldRow(field.name, typeText(field), editor.node),
      read: () => ({ [field.name]: editor.read() }),
    };
  }
  const members = new Map(
    fields.map((member) => [
      member.name,
      () => singleMaker(types, member)(values.get(member.name), prefix + member.name),
    ]),
  );
  const chosen = fields.find(({ name }) => values.has(name))?.name ?? '';
  const editor = oneofEditor(members, chosen, prefix + field.oneof_name);
  return { node: fieldRow(field.oneof_name, 'one of', editor.node), read: editor.read };
}

/**
 * @param {Admin.Type[]} types
 * @param {string} typeName
 * @param {unknown} value
 * @param {string} path Empty for the payload itself.
 * @returns {Editor}
 */
export function messageEditor(types, typeName, value, path) {
  if (typeName.startsWith(WELL_KNOWN))
    return jsonEditor(typeName.slice(WELL_KNOWN.length), value, path || 'payload');
  const fields = types.find(({ name }) => name === typeName)?.fields ?? [];
  const values = new Map(Object.entries(value ?? {}));
  const rows = [...Map.groupBy(fields, (field) => field.oneof_name || field.name).values()].map(
    (members) => rowEditor(types, members, values, path && `${path}.`),
  );
  // Extensions are in the JSON and not in the type.
  const others = [...values].filter(([key]) => !fields.some(({ name }) => name === key));
  return {
    node: tag(
      'div',
      { class: 'message', role: 'group', 'aria-label': path || typeName },
      rows.length > 0 ? rows.map((row) => row.node) : tag('span', 'muted', 'It has no fields.'),
    ),
    read: () => Object.assign(Object.fromEntries(others), ...rows.map((row) => row.read())),
  };
}
