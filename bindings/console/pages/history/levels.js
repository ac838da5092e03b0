// The switches for how much is recorded of each operation.
import { attempt, command, read } from '../api/client.js';
import { tag } from '../ui/dom.js';
import { capitalised } from '../ui/format.js';
import { announce, warn } from '../ui/notice.js';
import { patch } from '../ui/patch.js';
import { button, options, table, unseen } from '../ui/widgets.js';

const KINDS = /** @type {const} */ (['entry', 'exit', 'failure']);
const LEVELS = ['NONE', 'DIGEST', 'FULL'];

/** @typedef {{component: string, operation: string, levels: Admin.Levels}} Row */
/** @typedef {(row: Row, levels: Partial<Admin.Levels>) => Promise<void>} Switch */

/** @param {Row} row */
function nameOf({ component, operation }) {
  return `${component}.${operation}`;
}

/**
 * @param {Row} row
 * @param {keyof Admin.Levels} kind
 * @param {Switch} change
 */
function levelChoice(row, kind, change) {
  /** @param {{target: HTMLSelectElement}} event */
  const onchange = ({ target }) => change(row, { ...row.levels, [kind]: target.value });
  return tag(
    'select',
    { 'aria-label': `${kind} of ${nameOf(row)}`, onchange },
    options(
      LEVELS.map((level) => [level, level.toLowerCase()]),
      row.levels[kind],
    ),
  );
}

/**
 * @param {Admin.Assembly} assembly
 * @param {Switch | false} change
 */
function levelsTable({ components }, change) {
  const rows = components.flatMap(({ name: component, operations }) =>
    operations.map(({ name, watch: { entry, exit, failure } }) => ({
      component,
      operation: name,
      levels: { entry, exit, failure },
    })),
  );
  /** @type {import('../ui/widgets.js').Column<Row>[]} */
  const choices = KINDS.map((kind) => [
    capitalised(kind),
    (row) => (change ? levelChoice(row, kind, change) : row.levels[kind].toLowerCase()),
  ]);
  return table(rows, nameOf, [
    ['Component', (row) => row.component],
    ['Operation', (row) => row.operation],
    ...choices,
    change && [
      unseen('Action'),
      (row) =>
        button('Reset', () => change(row, {}), {
          class: 'small',
          'aria-label': `Reset ${nameOf(row)}`,
        }),
      'number',
    ],
  ]);
}

/** @param {import('../shell/navigation.js').Visit} visit */
export function levelsPanel({ canAct, signal }) {
  const body = tag('div');

  async function load() {
    const { assembly } = await read({ get_assembly: {} }, signal);
    patch(body, levelsTable(assembly, canAct && change));
  }

  /** @type {Switch} */
  async function change(row, levels) {
    await attempt(async () => {
      await command({ watch: { component: row.component, operation: row.operation, ...levels } });
      announce(`Switched what is recorded of ${nameOf(row)}.`);
    }, warn);
    await attempt(load, warn);
  }

  attempt(load, warn);
  return tag(
    'details',
    'panel',
    tag(
      'summary',
      '',
      tag('strong', '', 'What is recorded'),
      tag('span', 'muted', ' A digest has times and sizes. Full has the payload too.'),
    ),
    body,
  );
}
