// Finding out what broke, and recovering many failed events at once.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cellsOf, field, follow, openShop, press, region, search, sees } from './browser.js';
import { CRASHING_ORDER, eventually, FOREIGN_ORDER, GOOD_ORDER, VOUCHER_ORDER } from './shop.js';

const RATES_GROUP = 'Resubmit group: there is no exchange rate for %s';

async function learnWhatBroke(page) {
  const attention = region(page, 'Needs attention');
  await sees(attention, 'component.shipping: the carrier does not answer');
  await sees(attention, '262 failed events of 3 causes');
  await page.getByRole('link', { name: /^component pricing, .* 200 failed/ }).waitFor();
  await page
    .getByRole('link', { name: /^component shipping, held: the carrier.*depth 10/ })
    .waitFor();
  assert.equal(await page.locator('.diagram .wire.async').count(), 4);
  assert.equal(await page.locator('.diagram .wire.sync').count(), 3);

  await press(page, 'Pause component.shipping');
  await page.getByRole('link', { name: /^component shipping, paused/ }).waitFor();
  await follow(attention, '262 failed events');
  const groups = async () =>
    (await cellsOf(region(page, 'Groups by cause'))).map((cells) => cells.slice(0, 2));
  await eventually(groups, [
    ['200', 'exception'],
    ['60', 'rejected'],
    ['2', 'crash'],
  ]);
}

async function startSlowlyAndCancel(page, shop) {
  const dialog = page.getByRole('dialog');
  await press(page, RATES_GROUP);
  await field(dialog, 'Events a second').fill('2');
  await sees(dialog, '200 events will be resubmitted. That takes about 100 s.');
  await press(dialog, 'Resubmit 200 events');
  await sees(dialog, /^[1-9]\d* of 200 done, about/);
  await press(dialog, 'Cancel batch');
  await sees(dialog, 'not reached');
  await press(dialog, 'Close');
  const { batch } = await shop.ask({ follow_batch: 1 });
  assert.deepEqual([batch.phase, batch.interval_ns], ['CANCELLED', '500000000']);
  return 200 - Number(batch.done);
}

test('an_operator_recovers_at_three_in_the_morning', async (context) => {
  const { shop, page, visit } = await openShop(context);
  await shop.send(CRASHING_ORDER, 2);
  await shop.send(FOREIGN_ORDER, 200);
  await shop.send(VOUCHER_ORDER, 60);
  await shop.send(GOOD_ORDER, 10);
  await shop.untilFailed(262);
  await visit('/');
  await learnWhatBroke(page);

  await shop.restore('exchange-rates');
  const left = await startSlowlyAndCancel(page, shop);
  await press(page, RATES_GROUP);
  await field(page, 'Events a second').fill('1000');
  await press(page, `Resubmit ${left} events`);
  await sees(page, `${left} of ${left} done`);
  await press(page, 'Close');
  await shop.untilFailed(62);

  await shop.restore('carrier');
  await follow(page, 'Overview');
  await press(page, 'Resume component.shipping');
  const shipping = async () =>
    (await cellsOf(page)).find(([name]) => name === 'component.shipping');
  await eventually(async () => (await shipping())[10], '210');

  await follow(page, 'Batches');
  await sees(region(page, 'Ended'), 'cancelled');
  await follow(page, 'Audit log');
  await eventually(
    async () => (await cellsOf(page)).map((cells) => cells[2]),
    ['resume', 'resubmit', 'cancel', 'resubmit', 'pause'],
  );
});

test('a_batch_takes_just_what_was_counted', async (context) => {
  const { shop, page, visit } = await openShop(context);
  await shop.send(VOUCHER_ORDER, 5);
  await shop.send(FOREIGN_ORDER, 1);
  await shop.untilFailed(6);
  await visit('/failed');
  await search(page, "voucher = 'SPRING'");
  await sees(page, '5 in all');
  await press(page, 'Edit all…');
  await field(page, 'Field').fill('address.city');
  await field(page, 'New value').fill('Bern');
  await eventually(
    () => cellsOf(page.getByRole('dialog')),
    [['address.city', '"Basel"', '"Bern"']],
  );

  await shop.send(VOUCHER_ORDER, 3);
  const ids = await shop.failedIds(9);
  await press(page, 'Edit 5 events');
  await sees(page, '5 of 5 done');
  const cities = await Promise.all(ids.map(async (id) => (await shop.payload(id)).address.city));
  assert.deepEqual(cities, [...Array(5).fill('Bern'), ...Array(4).fill('Basel')]);
});

test('ticks_and_typing_outlast_a_refresh', async (context) => {
  const { shop, page, visit } = await openShop(context);
  await shop.send(VOUCHER_ORDER, 120);
  const ids = await shop.failedIds(120);
  await visit('/failed');
  await field(page, `Tick ${ids[0]}`).check();
  await press(page, 'Show more');
  await field(page, `Tick ${ids[99]}`).check();
  await page.getByRole('searchbox').fill('half a fil');
  await page.getByRole('button', { name: /^Discard group/ }).focus();

  await shop.send(FOREIGN_ORDER, 130);
  await sees(region(page, 'Groups by cause'), /^130$/);
  assert.match(await page.locator(':focus').getAttribute('aria-label'), /^Discard group: voucher/);
  assert.equal(await page.getByRole('searchbox').inputValue(), 'half a fil');

  await press(page, 'Discard 2 ticked…');
  await press(page, 'Discard 2 events');
  await press(page, 'Close');
  await follow(page, 'Discarded');
  await eventually(async () => (await cellsOf(page)).map(([id]) => id), [ids[0], ids[99]]);
});

test('refusals_are_shown_where_they_arise', async (context) => {
  const { shop, page, visit } = await openShop(context);
  await shop.send(VOUCHER_ORDER, 2);
  await shop.sendBytes('Place', Buffer.from([0xff]));
  await shop.untilFailed(3);
  await visit('/failed');
  await search(page, 'curency = 1');
  await sees(page.getByRole('search'), /curency/);
  assert.equal(await page.getByRole('searchbox').getAttribute('aria-invalid'), 'true');

  await page.goBack();
  await press(page, 'Edit all…');
  await field(page, 'Field').fill('voucher');
  await sees(page, '1 event would be refused');
  await press(page, 'Edit 2 events');
  await sees(page, '1 event refused');
  await sees(page.getByRole('dialog'), 'it does not decode');
});
