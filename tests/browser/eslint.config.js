// The rules for the console's pages and their tests. Paths are from the project's root.
import js from '@eslint/js';
import globals from 'globals';

const MARKUP_SINKS = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe'];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: 'error',
      'max-len': ['error', 100],
      'no-eval': 'error',
      'no-restricted-properties': ['error', ...MARKUP_SINKS.map((property) => ({ property }))],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { files: ['tests/browser/**'], languageOptions: { globals: globals.node } },
];
