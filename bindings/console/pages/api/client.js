// Talks to the admin service, and tells listeners whether it answers.
import { currentToken } from './token.js';

const TIMEOUT_MS = 15_000;
const RETRY_MS = 500;

/** The engine answered, and said no. */
export class Refusal extends Error {}

/** The engine did not answer, or could not serve. */
export class Unreachable extends Error {}

/** Fires `reached`, `lost`, `unauthorized`, and `status` with each status that is answered. */
export const connection = new EventTarget();

/**
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 */
export async function rest(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}

/**
 * @param {string} path
 * @param {object} [request]
 */
async function exchange(path, request) {
  try {
    const response = await fetch(path, {
      method: request ? 'POST' : 'GET',
      headers: { Authorization: `Bearer ${encodeURIComponent(currentToken())}` },
      body: request && JSON.stringify(request),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    return { status: response.status, text: await response.text() };
  } catch {
    return {
      status: 0,
      text: 'The engine did not answer. The audit log will show whether this was done.',
    };
  }
}

/**
 * @param {string} path
 * @param {object} [request]
 */
async function call(path, request) {
  const { status, text } = await exchange(path, request);
  const isLost = status === 0 || status > 500;
  connection.dispatchEvent(new Event(isLost ? 'lost' : 'reached'));
  if (isLost) throw new Unreachable(text);
  if (status === 401) connection.dispatchEvent(new Event('unauthorized'));
  if (status !== 200) throw new Refusal(text);
  const answer = JSON.parse(text);
  if (answer.refusal !== undefined) throw new Refusal(answer.refusal);
  if (answer.status) connection.dispatchEvent(new CustomEvent('status', { detail: answer.status }));
  return answer;
}

/**
 * @param {string} path
 * @param {object | undefined} request
 * @param {AbortSignal} signal
 */
async function callUntilAnswered(path, request, signal) {
  for (;;) {
    try {
      return await call(path, request).finally(() => signal.throwIfAborted());
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
    }
    await rest(RETRY_MS, signal);
  }
}

/**
 * Sends a request that changes something. It is never repeated, as it may have taken effect.
 * @param {object} request
 * @returns {Promise<Admin.Response>}
 */
export function command(request) {
  return call('/api/admin', request);
}

/**
 * Sends a request that changes nothing, and waits for the engine if that is unreachable.
 * @param {object} request
 * @param {AbortSignal} signal
 * @returns {Promise<Admin.Response>}
 */
export function read(request, signal) {
  return callUntilAnswered('/api/admin', request, signal);
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<{is_read_only: boolean}>}
 */
export function readAccess(signal) {
  return callUntilAnswered('/api/session', undefined, signal);
}

/**
 * Runs `work`, and passes on the text of what the engine refuses. Work that is abandoned ends in
 * silence, and any other error is a bug.
 * @param {() => Promise<unknown>} work
 * @param {(text: string) => void} tell
 */
export async function attempt(work, tell) {
  try {
    await work();
  } catch (error) {
    if (error instanceof Refusal || error instanceof Unreachable) tell(error.message);
    else if (!(error instanceof DOMException && error.name === 'AbortError')) throw error;
  }
}
