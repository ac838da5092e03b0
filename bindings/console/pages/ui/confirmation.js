// Asks before an action that cannot be undone.
import { tag } from './dom.js';
import { button } from './widgets.js';

/** @typedef {import('./dom.js').Content} Content */

/**
 * @param {{action: string, subject: Content, warning: Content}} question
 * @param {() => void} onConfirmed
 */
export function askToConfirm({ action, subject, warning }, onConfirmed) {
  const dialog = tag('dialog', {
    'aria-labelledby': 'dialog-title',
    onclose: () => dialog.remove(),
  });
  function confirm() {
    dialog.close();
    onConfirmed();
  }

  dialog.append(
    tag(
      'div',
      'stack',
      tag('h2', { id: 'dialog-title' }, action),
      tag('p', 'muted prose', subject),
      tag('p', 'callout bad', warning),
      tag(
        'div',
        'row end',
        button('Cancel', () => dialog.close()),
        button(action, confirm, { class: 'danger' }),
      ),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}
