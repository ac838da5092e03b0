// Recovering the backout queue of a real RabbitMQ.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { cellsOf, field, follow, openShop, press, region, sees } from './browser.js';
import { eventually, GOOD_ORDER } from './shop.js';

assert.ok(process.env.TWOHOP_TEST_BROKER, 'run this under tests/with-broker');
const [port] = process.env.TWOHOP_TEST_BROKER.split(' ');
process.env.SHOP_BROKER = `amqp://twohop:open-sesame@127.0.0.1:${port}`;

function tellBroker(tool, ...words) {
  return promisify(execFile)(tool, ['--url', process.env.SHOP_BROKER, ...words]);
}

async function statusOf(shop, destination) {
  const { status } = await shop.ask({ get_status: {} });
  return status.destinations.find(({ name }) => name === destination);
}

test('backout_queue_is_recoverable_in_the_console', async (context) => {
  await tellBroker('amqp-declare-queue', '--durable', '-q', 'orders');
  const { shop, page, visit } = await openShop(context, {}, 'broker.yaml');
  for (const body of ['{"customer": 7}', '{"currency"'])
    await tellBroker('amqp-publish', '-r', 'orders', '-C', 'application/json', '-b', body);
  await shop.run('wait', '--idle');

  await visit('/');
  await sees(region(page, 'Needs attention'), 'backout.orders holds messages');
  await follow(region(page, 'Destinations'), 'backout.orders');
  await sees(page, '2 in all');
  const [first] = await cellsOf(page);
  assert.deepEqual(first.slice(4, 7), ['Confirm', 'export.orders', 'decode']);

  await follow(page, first[1]);
  await press(page, 'Move…');
  await sees(page, 'give it a whole new payload');
  await page.getByText('Edit on the way').click();
  await field(page, 'A whole new payload, as JSON').fill(JSON.stringify(GOOD_ORDER));
  await press(page, 'Move 1 message');
  await sees(page, '1 message moved');
  await press(page, 'Close');
  await eventually(async () => (await statusOf(shop, 'export.orders')).completed, '1');

  await follow(page, 'Show those that are');
  await sees(page, '1 in all');
  await press(page, 'Delete all…');
  await press(page, 'Delete 1 message');
  await sees(page, '1 message deleted');
  await eventually(async () => (await statusOf(shop, 'backout.orders')).depth, '0');
});
