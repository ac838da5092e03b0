// All batches: those under way, and those that have ended.
import { read } from '../api/client.js';
import { poll } from '../api/polling.js';
import { tag } from '../ui/dom.js';
import { patch } from '../ui/patch.js';
import { empty, heading, link, panel, problem } from '../ui/widgets.js';
import { batchCard, isUnderWay } from './batch_card.js';

/** @param {import('../shell/navigation.js').Visit} visit */
export function batchesView({ signal, canAct }) {
  const body = tag('div', 'sections');

  async function load() {
    const { batches } = (await read({ list_batches: {} }, signal)).batches;
    const running = batches.filter(isUnderWay).map((batch) => batchCard(batch, canAct, refresh));
    const ended = batches
      .filter((batch) => !isUnderWay(batch))
      .map((batch) => batchCard(batch, canAct, refresh));
    const advice = ['An action on many ', link('/failed', 'failed events'), ' starts one.'];
    patch(
      body,
      panel(
        'Running',
        undefined,
        running.length > 0 ? running : empty('No batch is running', advice),
      ),
      ended.length > 0 && panel('Ended', undefined, ended),
    );
  }

  const refresh = poll(signal, load, (text) => patch(body, problem(text)));
  return { title: 'Batches', content: [heading('Batches'), body] };
}
