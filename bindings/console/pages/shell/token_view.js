// Asks for a token, and says where to get one.
import { currentToken, keepToken } from '../api/token.js';
import { tag } from '../ui/dom.js';
import { heading, labelled, problem } from '../ui/widgets.js';

/**
 * @param {() => void} onEntered
 * @returns {import('./navigation.js').View}
 */
export function tokenView(onEntered) {
  const input = tag('input', {
    id: 'token',
    type: 'password',
    required: true,
    autocomplete: 'off',
  });

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    keepToken(input.value);
    onEntered();
  }

  const content = tag(
    'form',
    { class: 'panel padded stack gate', onsubmit },
    heading('The console needs its token'),
    currentToken() && problem('The engine does not accept the token that this browser has.'),
    tag('p', '', 'Run this where the module runs, and open the address that it prints:'),
    tag('pre', '', 'twohop console'),
    tag(
      'p',
      'muted',
      'With ',
      tag('code', '', '--read-only'),
      ' it gives a token that can change nothing.',
    ),
    labelled('Or paste the token here', input),
    tag('button', 'primary', 'Open the console'),
  );
  return { title: 'Token needed', content };
}
