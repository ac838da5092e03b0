// Tells the outcome of an action that has no place of its own on the page.
import { attempt, command } from '../api/client.js';
import { fill, landmark, tag } from './dom.js';
import { button } from './widgets.js';

const SHOWN_MS = 5000;

/** @param {string} text */
export function announce(text) {
  const notice = tag('div', 'callout good', text);
  fill(landmark('notice'), notice);
  setTimeout(() => notice.remove(), SHOWN_MS);
}

/**
 * @param {string} text It stays until it is dismissed.
 * @param {import('./dom.js').Content} [remedy]
 */
export function warn(text, remedy) {
  const dismiss = button('Dismiss', () => fill(landmark('notice')));
  fill(landmark('notice'), tag('div', 'callout bad row', text, remedy, dismiss));
}

/**
 * @param {object} request
 * @param {string} success
 */
export function commandAndTell(request, success) {
  return attempt(async () => {
    await command(request);
    announce(success);
  }, warn);
}
