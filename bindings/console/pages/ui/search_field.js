// The field for a filter. What it searches for goes into the address.
import { navigate } from '../shell/navigation.js';
import { fill, tag } from './dom.js';
import { button } from './widgets.js';

/**
 * @param {object} plan
 * @param {string} plan.label
 * @param {string} plan.value
 * @param {string} plan.placeholder
 * @param {string[]} plan.examples
 * @param {(where: string) => string} plan.addressOf
 */
export function searchField({ label, value, placeholder, examples, addressOf }) {
  const input = tag('input', {
    id: 'where',
    type: 'search',
    value,
    placeholder,
    autocomplete: 'off',
    spellcheck: 'false',
    'aria-label': label,
    'aria-describedby': 'where-error',
    'aria-keyshortcuts': '/',
  });
  const error = tag('div', { id: 'where-error', class: 'field-error', role: 'alert' });

  /** @param {string} example */
  function offer(example) {
    return button(
      example,
      () => {
        input.value = example;
        input.focus();
      },
      { class: 'example' },
    );
  }

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    navigate(addressOf(input.value.trim()));
  }

  /** @param {string} text */
  function showError(text) {
    input.setAttribute('aria-invalid', 'true');
    fill(error, text);
  }

  const node = tag(
    'form',
    { class: 'search', role: 'search', onsubmit },
    tag('div', 'search-line', input, tag('button', { id: 'search' }, 'Search')),
    error,
    examples.length > 0 && tag('div', 'row muted', 'For example', examples.map(offer)),
  );
  return { node, showError };
}
