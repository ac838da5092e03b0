// Moves between views without loading the page again.

/**
 * @typedef {object} Visit What a view is given.
 * @property {string} id The last part of its path, if it shows one thing.
 * @property {URLSearchParams} query
 * @property {boolean} canAct False with the read-only token.
 * @property {AbortSignal} signal Aborts when the view is left.
 */

/** @typedef {{title: string, content: import('../ui/dom.js').Content}} View */

/** @param {string} address */
export function navigate(address) {
  if (address !== location.pathname + location.search) history.pushState(null, '', address);
  dispatchEvent(new PopStateEvent('popstate'));
}

/** @param {MouseEvent} event */
export function followLink(event) {
  const anchor = event.target instanceof Element ? event.target.closest('a') : null;
  const address = anchor?.getAttribute('href');
  const wantsOwnTab = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!address?.startsWith('/') || wantsOwnTab) return;
  event.preventDefault();
  navigate(address);
}
