// Browsing, moving and deleting the messages of a destination.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cellsOf, field, follow, go, openShop, press, region, search, sees } from './browser.js';
import { eventually, GOOD_ORDER, VOUCHER_ORDER } from './shop.js';

const UNPAID = '/messages?destination=queue.unpaid';
const MARKUP = '<img src=x onerror=alert(1) class=planted>';

async function statusOf(shop, destination) {
  const { status } = await shop.ask({ get_status: {} });
  return status.destinations.find(({ name }) => name === destination);
}

function untilDepth(shop, destination, depth) {
  return eventually(async () => Number((await statusOf(shop, destination)).depth), depth);
}

async function openWithUnpaid(context, count, options) {
  const opened = await openShop(context, options, 'queues.yaml');
  await opened.shop.send(VOUCHER_ORDER, count);
  await untilDepth(opened.shop, 'queue.unpaid', count);
  return opened;
}

function wiresOf(page) {
  return page.locator('.diagram .wire title').allTextContents();
}

test('messages_go_back_to_where_they_came_from', async (context) => {
  const { shop, page, visit } = await openWithUnpaid(context, 60);
  await visit('/');
  await sees(region(page, 'Needs attention'), 'queue.unpaid holds messages');
  await follow(region(page, 'Destinations'), 'queue.unpaid');
  await sees(page, 'The first 50');
  assert.deepEqual((await cellsOf(page))[0].slice(4, 8), [
    'Charge',
    'component.billing',
    'rejected',
    'voucher SPRING is not known',
  ]);

  await press(page, 'Move all…');
  await sees(page, '60 messages will be moved');
  await shop.send(VOUCHER_ORDER);
  await untilDepth(shop, 'queue.unpaid', 61);
  await shop.run('pause', 'component.billing');
  await press(page, 'Move 60 messages');
  await sees(page, '60 messages moved');
  await press(page, 'Close');
  await sees(page, '1 in all');
  await untilDepth(shop, 'component.billing', 60);
  await follow(page, 'What operators did here');
  await sees(page, 'all, back to the origin: 60 messages');
});

test('ticked_or_found_messages_are_moved_or_deleted', async (context) => {
  const { shop, page, visit } = await openWithUnpaid(context, 3);
  await visit(UNPAID);
  await sees(page, '3 in all');
  const ids = (await cellsOf(page)).map((cells) => cells[1]);
  await field(page, `Tick ${ids[0]}`).check();
  await press(page, 'Move 1 ticked…');
  await page.getByRole('combobox').selectOption('queue.parcels');
  await sees(page, 'does not fit queue.parcels');
  assert.ok(await page.getByRole('button', { name: 'Move 0 messages' }).isDisabled());
  await page.getByRole('combobox').selectOption('system.exception');
  await press(page, 'Move 1 message');
  await sees(page, '1 message moved');
  await press(page, 'Close');
  await sees(page, '2 in all');

  await search(page, 'colour = 1');
  await sees(page.getByRole('search'), 'no message or payload has "colour"');
  await search(page, `id = '${ids[1]}'`);
  await press(page, 'Delete all…');
  await press(page, 'Delete 1 message');
  await sees(page, '1 message deleted');
  await press(page, 'Close');
  await sees(page, 'No message matches this filter');
  assert.equal((await statusOf(shop, 'queue.unpaid')).depth, '1');

  await follow(page, 'Overview');
  await eventually(
    async () => (await cellsOf(page)).find(([name]) => name === 'queue.unpaid')?.slice(11, 13),
    ['1', '0'],
  );
  await page.getByRole('link', { name: /^queue .*exception, active, depth 1/ }).waitFor();
  await follow(region(page, 'Needs attention'), 'system.exception');
  await sees(page, ids[0]);
});

test('a_message_shows_its_text_as_text_and_its_secrets_on_request', async (context) => {
  const { shop, page, visit } = await openShop(context, {}, 'queues.yaml');
  const card = { holder: MARKUP, digits: '4111222233334444' };
  await shop.run('pause', 'export.orders');
  await shop.send({ ...GOOD_ORDER, card }, 1, '--header', `twohop-origin-error: ${MARKUP}`);
  await visit('/messages?destination=export.orders');
  await sees(page, MARKUP);
  await page.locator('tbody a').click();
  await sees(region(page, 'Payload'), '"digits": "[masked]"');
  await sees(region(page, 'Payload'), MARKUP);
  await sees(region(page, 'Headers'), MARKUP);
  assert.equal(await page.locator('.planted').count(), 0);
  await press(page, 'Reveal masked values, which is audited');
  await sees(page, card.digits);
  assert.match(await shop.run('audit', 'export.orders'), /reveal/);

  await press(page, 'Move…');
  await sees(page, 'has no origin to go back to. Choose a destination');
  await press(page, 'Cancel');
  await press(page, 'Delete…');
  await press(page, 'Delete 1 message');
  await sees(page, '1 message deleted');
  await press(page, 'Close');
  await sees(page, 'This message is not on export.orders');
  await follow(page, 'Show those that are');
  await sees(page, 'It holds no message');
  await go(page, '/messages?destination=queue.gone');
  await sees(page, 'there is no destination "queue.gone"');
});

test('messages_are_only_looked_at_with_the_read_only_token_on_a_narrow_screen', async (context) => {
  const { shop, page, visit } = await openWithUnpaid(context, 1, {
    viewport: { width: 390, height: 800 },
  });
  async function onlyShows(text) {
    await sees(page, text);
    const names = await page
      .locator('button:not(.example), input:not([type=search])')
      .allTextContents();
    assert.deepEqual(
      names.filter((name) => name !== 'Search'),
      ['Refresh'],
    );
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  }
  await visit(UNPAID, await shop.readToken('--read-only'));
  await onlyShows('1 in all');
  await page.locator('tbody a').click();
  await onlyShows('component.billing of shop, after 1 attempt');
});

test('the_diagram_has_queues_topics_and_the_subscriptions_that_are_there', async (context) => {
  const { shop, page, visit } = await openShop(context, {}, 'queues.yaml');
  const wires = [
    'export.orders to component.checkout: sync',
    'component.checkout to component.pricing: sync',
    'component.checkout to component.billing: async',
    'component.billing to queue.parcels: async',
    'component.billing to topic.paid: async',
    'topic.paid to subscription.receipts: async',
    'subscription.receipts to component.mail: sync',
    'topic.paid to subscription.northern: async',
    'component.billing to queue.unpaid: undeliverable',
  ];
  await visit('/');
  await eventually(() => wiresOf(page), wires);
  assert.equal(await page.locator('.node').count(), 10);

  // Clients come and go between the reading of the status and that of the assembly.
  const { assembly } = await shop.ask({ get_assembly: {} });
  const { status } = await shop.ask({ get_status: {} });
  const names = Array.from({ length: 30 }, (_, index) => `~client-${index}`);
  assembly.subscriptions.push(
    ...names.map((name) => ({
      name,
      destination: `subscription.${name}`,
      is_of_client: true,
      topic: 'paid',
      target: '',
    })),
  );
  status.destinations.push(
    ...[...names.slice(1), '~late'].map((name) => ({
      ...status.destinations.at(-1),
      name: `subscription.${name}`,
    })),
  );
  await page.route('**/api/admin', (route) =>
    route.fulfill({ json: { assembly, status, groups: { groups: [], omitted: '0' } } }),
  );
  await sees(region(page, 'Destinations'), 'subscription.~late');
  assert.equal(await page.locator('.node').count(), 17);
  assert.equal((await wiresOf(page)).length, 16);
  await page.unroute('**/api/admin');
  await eventually(() => wiresOf(page), wires);

  await page.getByRole('link', { name: /^subscription northern, .*0 consumers/ }).click();
  await sees(page, 'It holds no message');
});
