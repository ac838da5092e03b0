// Keeps the token. It arrives in the fragment, which a browser sends to no server.

const KEY = 'twohop.token';

export function currentToken() {
  return localStorage.getItem(KEY) ?? '';
}

/** @param {string} text A token, or the whole address that `twohop console` prints. */
export function keepToken(text) {
  localStorage.setItem(KEY, text.replace(/^.*#token=/, '').trim());
}

/** Takes the token out of the address bar, where it would be seen and shared. */
export function takeTokenFromAddress() {
  if (!location.hash.startsWith('#token=')) return false;
  keepToken(location.hash);
  history.replaceState(null, '', location.pathname + location.search);
  return true;
}
