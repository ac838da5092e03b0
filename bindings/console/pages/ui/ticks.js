// The column of a table in which its rows are ticked.
import { tag } from './dom.js';

/** @typedef {{ids: Set<string>, onChange: () => void}} Ticks */

/**
 * @param {string} label
 * @param {{id: string}[]} rows
 * @param {Ticks} ticks
 */
function tickBox(label, rows, { ids, onChange }) {
  const checked = rows.every(({ id }) => ids.has(id));
  function onchange() {
    for (const { id } of rows) {
      if (checked) ids.delete(id);
      else ids.add(id);
    }
    onChange();
  }
  return tag('input', { type: 'checkbox', 'aria-label': label, checked, onchange });
}

/**
 * @param {{id: string}[]} rows
 * @param {Ticks | undefined} ticks
 * @returns {import('./widgets.js').Column<{id: string}> | false}
 */
export function tickColumn(rows, ticks) {
  return (
    ticks !== undefined && [
      tickBox('Tick all that are shown', rows, ticks),
      (row) => tickBox(`Tick ${row.id}`, [row], ticks),
      'tight',
    ]
  );
}
