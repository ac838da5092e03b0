// Saves an instance's messages as a file, in the form of bindings/cli/saved_message.c.

import { attempt } from '../api/client.js';
import { messagePages } from '../api/pages.js';
import { tag } from '../ui/dom.js';
import { counted } from '../ui/format.js';
import { announce, warn } from '../ui/notice.js';
import { button } from '../ui/widgets.js';
import { selectionOf } from './instance_messages.js';

const COMMAND_ADVICE = / To save them all the same, add --reveal.*/;

/** @param {Admin.WholeMessage} message */
function savedLine({ id, destination, content, payload }) {
  const { operation, headers, terms } = content;
  const members = JSON.stringify({
    id,
    destination,
    operation,
    type: terms.type,
    headers,
    reply_to: terms.reply_to || undefined,
    best_effort: terms.best_effort || undefined,
    report: terms.report || undefined,
    discard: terms.discard || undefined,
    delay_ms: Number(content.delay_ms) || undefined,
    expires_ms: Number(terms.expires_ms) || undefined,
  }).slice(1, -1);
  // The payload goes in as the engine wrote it, or loading could take it for an edited one.
  return `{${members},"payload":${payload.json ?? null},"payload_base64":"${content.payload}"}\n`;
}

/**
 * @param {Admin.Instance} instance
 * @param {boolean} reveal
 * @param {AbortSignal} signal
 */
async function save(instance, reveal, signal) {
  const parts = [];
  let total = 0;
  for await (const { rows } of messagePages(
    selectionOf(instance),
    { detail: 'SAVED', reveal },
    signal,
  )) {
    parts.push(new Blob(/** @type {Admin.WholeMessage[]} */ (rows).map(savedLine)));
    total += rows.length;
  }

  const href = URL.createObjectURL(new Blob(parts, { type: 'application/jsonl' }));
  signal.addEventListener('abort', () => URL.revokeObjectURL(href));
  tag('a', { href, download: `${instance.component}-${instance.id}.jsonl` }).click();
  announce(`Saved ${counted(total, 'message')}.`);
}

/**
 * @param {Admin.Instance} instance
 * @param {import('../shell/navigation.js').Visit} visit
 */
export function saveButton(instance, { canAct, signal }) {
  /** @param {string} refusal */
  function tell(refusal) {
    const saveRevealed = button('Save and reveal, which is audited', () =>
      attempt(() => save(instance, true, signal), warn),
    );
    warn(
      refusal.replace(COMMAND_ADVICE, ''),
      canAct && COMMAND_ADVICE.test(refusal) && saveRevealed,
    );
  }

  return button('Save', () => attempt(() => save(instance, false, signal), tell), {
    class: 'small',
  });
}
