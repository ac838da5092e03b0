// The first view: what is wrong, and how messages flow.
import { read } from '../api/client.js';
import { poll } from '../api/polling.js';
import { batchCard, isUnderWay } from '../failed/batch_card.js';
import { tag } from '../ui/dom.js';
import { count, counted } from '../ui/format.js';
import { patch } from '../ui/patch.js';
import { heading, link, panel, problem } from '../ui/widgets.js';
import { attention } from './attention.js';
import { destinationsPanel } from './destinations.js';
import { diagram, legend } from './diagram.js';
import { Rates } from './rates.js';

/** @param {Admin.Status} status */
function summaryOf(status) {
  const waiting = status.destinations.reduce((sum, { depth }) => sum + Number(depth), 0);
  const mebibytes = (Number(status.store_size) / 2 ** 20).toFixed(1);
  return [
    `${counted(waiting, 'message')} waiting`,
    counted(status.workers, 'worker'),
    `${count(mebibytes)} MiB stored`,
  ].join(' · ');
}

/** @param {import('../shell/navigation.js').Visit} visit */
export function overviewView({ signal, canAct }) {
  const rates = new Rates();
  const summary = tag('span', 'muted');
  const body = tag('div', 'sections');

  async function load() {
    const [{ status }, { assembly }, { groups }] = await Promise.all([
      read({ get_status: {} }, signal),
      read({ get_assembly: {} }, signal),
      read({ list_groups: {} }, signal),
    ]);
    const batches =
      status.batches === '0' ? [] : (await read({ list_batches: {} }, signal)).batches.batches;
    const cards = batches.filter(isUnderWay).map((batch) => batchCard(batch, canAct, refresh));
    rates.add(status);
    patch(summary, summaryOf(status));
    patch(
      body,
      attention(status, groups, assembly),
      cards.length > 0 && panel('Running batches', link('/batches', 'All batches →'), cards),
      panel('Assembly', legend(assembly), diagram(assembly, { status, groups, rates })),
      destinationsPanel(status, rates, canAct, refresh),
    );
  }

  const refresh = poll(signal, load, (text) => patch(body, problem(text)));
  return { title: 'Overview', content: [heading('Overview', summary), body] };
}
