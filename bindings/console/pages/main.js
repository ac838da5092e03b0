// Starts the console, and shows the view that the address names.
import { attempt, connection, read, readAccess } from './api/client.js';
import { poll } from './api/polling.js';
import { currentToken, takeTokenFromAddress } from './api/token.js';
import { drawMasthead, watchConnection } from './shell/masthead.js';
import { followLink } from './shell/navigation.js';
import { viewAtAddress } from './shell/routes.js';
import { tokenView } from './shell/token_view.js';
import { fill, landmark } from './ui/dom.js';
import { warn } from './ui/notice.js';

let access = new AbortController();
let visit = new AbortController();

/** @param {import('./shell/navigation.js').View} view */
function present({ title, content }) {
  document.title = `${title} · twohop`;
  for (const dialog of document.querySelectorAll('dialog')) dialog.remove();
  fill(landmark('view'), content);
}

/**
 * A control that the new view has too keeps the focus, as the field does after a search.
 * @param {() => void} changeView
 */
function moveFocusAfter(changeView) {
  const formerId = document.activeElement?.id;
  changeView();
  const kept = formerId ? document.getElementById(formerId) : null;
  if (!kept) scrollTo(0, 0);
  (kept ?? document.querySelector('h1'))?.focus();
}

function leave() {
  access.abort();
  visit.abort();
  access = new AbortController();
}

function askForToken() {
  leave();
  drawMasthead();
  present(tokenView(enter));
  document.getElementById('token')?.focus();
}

/**
 * @param {boolean} canAct
 * @param {AbortSignal} signal
 */
function run(canAct, signal) {
  /** @type {Admin.Status | undefined} */
  let status;
  function show() {
    visit.abort();
    visit = new AbortController();
    drawMasthead(canAct, status);
    present(viewAtAddress(canAct, visit.signal));
  }
  /** @param {Event} event */
  function takeStatus(event) {
    status = /** @type {CustomEvent<Admin.Status>} */ (event).detail;
    drawMasthead(canAct, status);
  }
  // The overview reads the status itself, and a second reading would disagree with it.
  async function refresh() {
    if (location.pathname !== '/') await read({ get_status: {} }, signal);
  }
  connection.addEventListener('status', takeStatus, { signal });
  show();
  poll(signal, refresh, warn);
  addEventListener('popstate', () => moveFocusAfter(show), { signal });
}

function enter() {
  leave();
  const { signal } = access;
  attempt(async () => run(!(await readAccess(signal)).is_read_only, signal), warn);
}

/** @param {KeyboardEvent} event */
function focusSearchOnSlash(event) {
  const isTyping = document.activeElement?.matches('input:not([type=checkbox]), textarea, select');
  if (event.key !== '/' || isTyping) return;
  event.preventDefault();
  document.getElementById('where')?.focus();
}

/**
 * Following the link would add to the history, and so draw the view anew.
 * @param {MouseEvent} event
 */
function skipToContent(event) {
  event.preventDefault();
  landmark('view').focus();
}

watchConnection();
drawMasthead();
connection.addEventListener('unauthorized', askForToken);
addEventListener('click', followLink);
addEventListener('keydown', focusSearchOnSlash);
addEventListener('hashchange', () => takeTokenFromAddress() && enter());
landmark('skip').addEventListener('click', skipToContent);
takeTokenFromAddress();
if (currentToken()) enter();
else askForToken();
