// What holds for all views: tokens, the keyboard, themes, emptiness, outages and hostile text.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { field, follow, go, openShop, press, region, search, sees } from './browser.js';
import { eventually, GOOD_ORDER, VOUCHER_ORDER } from './shop.js';

const MARKUP = '<img src=x onerror=alert(1) class=planted>';

/** Each view's path, and a text that it shows last when the event `id` has been edited. */
function viewsOf(id) {
  return [
    ['/', 'Needs attention'],
    ['/failed', '1 in all'],
    [`/failed/${id}`, 'No other event'],
    ['/batches', 'Batch 1'],
    [`/traces/${id}`, 'units of work'],
    ['/events', /\d in all/],
    ['/audit', /\d in all/],
  ];
}

async function openEditedShop(context, options) {
  const opened = await openShop(context, options);
  await opened.shop.send(VOUCHER_ORDER);
  const [id] = await opened.shop.failedIds(1);
  const order = { action: 'EDIT', assignments: [{ field: 'customer', value: 'C-7' }] };
  await opened.shop.ask({ start_batch: { order, search: {} } });
  return { ...opened, id };
}

async function tabTo(page, name) {
  const focused = () =>
    page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  for (let presses = 0; presses < 60; presses++) {
    await page.keyboard.press('Tab');
    if (name.test(await focused())) return;
  }
  assert.fail(`the Tab key does not reach ${name}`);
}

test('console_shows_text_as_text', async (context) => {
  const { shop, page, visit } = await openShop(context);
  async function showsAsText(scope) {
    await sees(scope, MARKUP);
    assert.equal(await page.locator('.planted').count(), 0);
  }
  page.on('dialog', () => assert.fail('a script has run'));
  await shop.send(
    { ...GOOD_ORDER, voucher: MARKUP, labels: { [MARKUP]: MARKUP } },
    1,
    '--header',
    `x-note: ${MARKUP}`,
  );
  await shop.sendBytes(MARKUP, MARKUP);
  const ids = await shop.failedIds(2);
  const events = await Promise.all(ids.map((id) => shop.event(id)));
  const { id } = events.find(({ reason }) => reason === 'REJECTED');

  await visit('/failed');
  await showsAsText(region(page, 'Groups by cause'));
  await showsAsText(region(page, 'Open events'));
  await search(page, `"${MARKUP}" = 1`);
  await showsAsText(page.getByRole('search'));
  await search(page, `error LIKE 'voucher ${MARKUP}%'`);
  await press(page, 'Edit all…');
  await field(page, 'Field').fill('customer');
  await field(page, 'New value').fill(MARKUP);
  await sees(page.getByRole('dialog'), '"C-1042"');
  await press(page, 'Edit 1 event');
  await sees(page, '1 of 1 done');
  await showsAsText(page.getByRole('article'));

  for (const path of [
    '/',
    '/batches',
    '/events',
    '/audit',
    ...ids.flatMap((each) => [`/traces/${each}`, `/failed/${each}`]),
  ]) {
    await go(page, path);
    await showsAsText(page);
  }
  await go(page, `/failed/${id}`);
  await showsAsText(region(page, 'Headers'));
  assert.equal(await field(page, 'labels[0] key').inputValue(), MARKUP);
  assert.equal(await field(page, 'labels[0] value').inputValue(), MARKUP);
});

test('the_keyboard_is_enough', async (context) => {
  const { shop, page, visit } = await openShop(context);
  await shop.send(VOUCHER_ORDER, 2);
  const ids = await shop.failedIds(2);
  await visit('/');
  await sees(page, 'Needs attention');
  await tabTo(page, /^Skip to the content/);
  await page.keyboard.press('Enter');
  await page.keyboard.press('Tab');
  assert.match(await page.locator(':focus').textContent(), /^2 failed events/);
  assert.equal(
    await page.locator(':focus').evaluate((link) => getComputedStyle(link).outlineStyle),
    'solid',
  );
  await page.keyboard.press('Enter');
  assert.equal(await page.locator('h1:focus').textContent(), 'Failed events');
  assert.equal(await page.title(), 'Failed events · twohop');

  await page.keyboard.type(`/id = '${ids[1]}'\n`);
  await sees(page, '1 in all');
  await tabTo(page, new RegExp(`^Tick ${ids[1]}`));
  await page.keyboard.press('Space');
  await tabTo(page, /^Discard 1 ticked/);
  await page.keyboard.press('Enter');
  await page.keyboard.press('Escape');
  await page.keyboard.press('Enter');
  await sees(page, '1 event will be discarded');
  await tabTo(page, /^Discard 1 event/);
  await page.keyboard.press('Enter');
  await sees(page, '1 event discarded');
  await page.keyboard.press('Enter');
  await sees(page, 'No open event matches');
  assert.deepEqual(await shop.failedIds(1), [ids[0]]);
  assert.equal(await page.locator('main:focus-within').count(), 1);
});

test('every_view_fits_a_narrow_dark_screen', async (context) => {
  const { page, visit, id } = await openEditedShop(context, {
    colorScheme: 'dark',
    viewport: { width: 390, height: 800 },
  });
  await visit('/');
  const reds = () =>
    page.evaluate(() => {
      const { color, backgroundColor } = getComputedStyle(document.body);
      return [color, backgroundColor].map((value) => Number(value.match(/\d+/)[0]));
    });
  for (const [path, text] of viewsOf(id)) {
    await go(page, path);
    await sees(page, text);
    const [ink, ground] = await reds();
    assert.ok(ink > 200 && ground < 40, path);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, path);
  }
  await page.emulateMedia({ colorScheme: 'light' });
  const [ink, ground] = await reds();
  assert.ok(ink < 40 && ground > 200);
});

test('an_empty_view_says_so', async (context) => {
  const { page, visit } = await openShop(context);
  await visit('/');
  const texts = {
    '/': 'Nothing needs attention',
    '/failed': 'No failed event is open',
    '/failed?group=0123456789ab': 'No open event is left in this group',
    '/failed/00000000-1': 'This event cannot be shown',
    '/batches': 'No batch is running',
    [`/traces/${'1'.repeat(32)}`]: 'Nothing is recorded of this request',
    '/events': 'Nothing has been recorded',
    '/audit': 'No operator has acted yet',
    '/nowhere': 'There is nothing at this address',
  };
  for (const [path, text] of Object.entries(texts)) {
    await go(page, path);
    await sees(page, text);
  }
});

test('the_console_outlasts_an_unreachable_engine', async (context) => {
  const { shop, page, visit } = await openShop(context);
  await visit('/');
  await sees(page, 'Nothing needs attention');
  await shop.stop();
  await sees(page, 'The engine is unreachable');
  await follow(page, 'Failed events');
  await page.getByRole('searchbox').fill('half a fil');

  await shop.start();
  await sees(page, 'No failed event is open');
  await shop.send(VOUCHER_ORDER);
  await sees(region(page, 'Open events'), 'voucher SPRING is not known');
  assert.equal(await page.getByText('The engine is unreachable').count(), 0);
  assert.equal(await page.getByRole('searchbox').inputValue(), 'half a fil');
});

test('the_read_only_token_is_offered_no_action', async (context) => {
  const { shop, page, visit, id } = await openEditedShop(context);
  await visit('/', await shop.readToken('--read-only'));
  for (const [path, text] of viewsOf(id)) {
    await go(page, path);
    await sees(page, text);
    await sees(page, 'read-only');
    const controls = page.locator(
      'button:not(.example), select, textarea, input:not([type=search])',
    );
    const names = await controls.allTextContents();
    assert.deepEqual(
      names.filter((name) => name !== 'Search' && name !== 'Refresh'),
      [],
      path,
    );
  }
});

test('the_token_is_asked_for_and_leaves_the_address', async (context) => {
  const { shop, page, visit } = await openShop(context);
  await visit('/audit', '');
  await sees(page, /^twohop console$/);
  await field(page, 'Or paste the token here').fill('wrong');
  await press(page, 'Open the console');
  await sees(page, 'The engine does not accept the token');
  await field(page, 'Or paste the token here').fill(shop.token);
  await press(page, 'Open the console');
  await sees(page, 'No operator has acted yet');

  await visit('/batches');
  await eventually(() => page.url(), `${shop.origin}/batches`);
  await page.reload();
  await sees(page, 'No batch is running');
});
