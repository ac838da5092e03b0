// Reading one failed event, and mending it in the form.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cellsOf, field, openShop, press, region, sees } from './browser.js';
import { CRASHING_ORDER, eventually, FOREIGN_ORDER, VOUCHER_ORDER } from './shop.js';

const RICH_ORDER = {
  ...FOREIGN_ORDER,
  number: '18446744073709551615',
  customer: 'two\r\nlines',
  tags: ['red', 'large'],
  labels: { colour: 'red' },
  card: { holder: 'C-1042', digits: '4000123412341234' },
  weight: 'NaN',
  signature: '/+8=',
  placed: '2030-01-31T03:00:00Z',
};

async function openEvent(context, order) {
  const { shop, page, visit } = await openShop(context);
  await shop.send(order);
  const [id] = await shop.failedIds(1);
  await visit(`/failed/${id}`);
  return { shop, page, id };
}

async function reviewedChanges(page) {
  await sees(page, 'The difference');
  return cellsOf(region(page, 'Payload'));
}

async function save(page) {
  await press(page, 'Save');
  await sees(page, 'Saved.');
}

test('the_form_changes_only_what_is_typed', async (context) => {
  const { shop, page, id } = await openEvent(context, RICH_ORDER);
  const before = await shop.payload(id);
  await field(page, 'balance').fill('-9223372036854775807');
  await field(page, 'priority').selectOption('EXPRESS');
  await field(page, 'address.city').fill('Bern');
  await press(page, 'Remove tags[0]');
  await press(page, 'Add to items[0].parts');
  await field(page, 'items[0].parts[0].sku').fill('B-2');
  await press(page, 'Add to labels');
  await field(page, 'labels[1] key').fill('size');
  await press(page, 'Set discount');
  await field(page, 'is_gift').check();
  await field(page, 'placed').fill('"2031-01-01T00:00:00Z"');
  await press(page, 'Review changes');
  const changes = await reviewedChanges(page);
  assert.deepEqual(
    changes.find(([name]) => name === 'address.city'),
    ['address.city', '"Basel"', '"Bern"'],
  );
  assert.deepEqual(await shop.payload(id), before);

  await save(page);
  assert.deepEqual(await shop.payload(id), {
    ...before,
    balance: '-9223372036854775807',
    priority: 'EXPRESS',
    address: { street: 'Quay 7', city: 'Bern' },
    tags: ['large'],
    items: [{ sku: 'A-1', count: 2, parts: [{ sku: 'B-2', count: 0, parts: [] }] }],
    labels: { colour: 'red', size: '' },
    discount: 0,
    is_gift: true,
    placed: '2031-01-01T00:00:00Z',
  });
});

test('the_form_stops_what_would_be_lost', async (context) => {
  const { page } = await openEvent(context, RICH_ORDER);
  await field(page, 'number').fill('18446744073709551616');
  await press(page, 'Review changes');
  assert.match(
    await page.locator(':focus').evaluate((input) => input.validationMessage),
    /from 0 to 18446744073709551615/,
  );
  await press(page, 'Undo all');
  await press(page, 'Add to labels');
  await field(page, 'labels[1] key').fill('colour');
  await press(page, 'Review changes');
  await sees(page, 'Two entries of labels have the same key.');
});

test('revealing_is_audited_and_keeps_what_is_typed', async (context) => {
  const { page } = await openEvent(context, RICH_ORDER);
  await field(page, 'currency').fill('EUR');
  await sees(page, '[masked]');
  await page.getByRole('button', { name: 'Reveal' }).click();
  assert.equal(await field(page, 'card.digits').inputValue(), RICH_ORDER.card.digits);
  assert.equal(await field(page, 'currency').inputValue(), 'EUR');
  await sees(region(page, 'Audit entries'), 'reveal');
});

test('a_stale_edit_is_told_and_carried_over', async (context) => {
  const { shop, page, id } = await openEvent(context, VOUCHER_ORDER);
  await field(page, 'payment').selectOption('card');
  await field(page, 'card.holder').fill('C-7');
  await press(page, 'Review changes');
  await sees(page, 'The difference');
  await shop.run('failed', 'edit', id, '--set', 'address.city=Chur');
  await press(page, 'Save');
  await sees(page, /has been changed by .* since you read it/);
  assert.equal(await field(page, 'card.holder').inputValue(), 'C-7');
  assert.equal((await shop.payload(id)).card, undefined);

  await press(page, 'Put my changes on top of theirs');
  await save(page);
  const { address, card, voucher } = await shop.payload(id);
  assert.deepEqual([address.city, card.holder, voucher], ['Chur', 'C-7', undefined]);
});

test('bytes_that_do_not_decode_are_replaced', async (context) => {
  const { shop, page, visit } = await openShop(context);
  await shop.sendBytes('Place', Buffer.from([0xff, 0x41, 0x00]));
  const [id] = await shop.failedIds(1);
  await visit(`/failed/${id}`);
  await sees(page, 'It does not decode: 3 bytes, hidden');
  await page.getByRole('button', { name: 'Reveal' }).click();
  await sees(page, /ff 41 00 +\.A\./);

  await press(page, 'Replace with a shop.Order');
  await field(page, 'currency').fill('EUR');
  await press(page, 'Set address');
  await field(page, 'address.city').fill('Bern');
  await press(page, 'Review changes');
  assert.deepEqual((await reviewedChanges(page))[0].slice(0, 2), ['(payload)', '3 bytes']);
  await press(page, 'Save and resubmit');
  await sees(page, /^resolved$/);
});

test('a_crash_shows_both_hops_and_its_line', async (context) => {
  const { page } = await openEvent(context, CRASHING_ORDER);
  const attempts = region(page, 'Attempts');
  await eventually(
    () => attempts.locator('h3').allTextContents(),
    ['From export.orders', 'From component.checkout'],
  );
  await sees(attempts, /shop\.c:\d+/);
  await press(page, 'Discard…');
  await press(page, 'Discard 1 event');
  await sees(page, /^discarded$/);
});

test('a_redirect_takes_unsaved_changes_along', async (context) => {
  const { shop, page, id } = await openEvent(context, VOUCHER_ORDER);
  await field(page, 'customer').fill('C-7');
  await press(page, 'Redirect…');
  await page.getByRole('combobox', { name: 'Destination' }).selectOption('component.mail');
  await field(page, 'Operation').fill('Confirm');
  await eventually(
    async () => (await cellsOf(page.getByRole('dialog'))).map((cells) => cells[2]),
    ['component.mail', 'Confirm', '"C-7"'],
  );
  await press(page, 'Resubmit 1 event');
  await eventually(async () => (await shop.event(id)).state, 'resolved');
  assert.equal((await shop.payload(id)).customer, 'C-7');
});
