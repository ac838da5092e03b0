// Finding, steering and saving instances, and their breakpoints.

import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';

import { cellsOf, field, follow, go, openShop, press, region, search, sees } from './browser.js';
import { eventually } from './shop.js';

const LOAN_A = '/instances/loan?key=A';
const ODD_KEY = '-x  <img src=x onerror=alert(1) class=planted> ../&id=9#%';

function send(shop, operation, label, script = '', ...options) {
  return shop.run('send', 'loans', operation, JSON.stringify({ label, script }), ...options);
}

/** With the instance A, which has done `script`. */
async function openWithLoan(context, script, options = {}) {
  const opened = await openShop(context, options, 'flows.yaml');
  await send(opened.shop, 'Begin', 'A', script);
  await opened.shop.run('wait', '--idle');
  return opened;
}

function offers(page, state, buttons) {
  const texts = () => page.locator('.heading :is(.badge, button)').allTextContents();
  return eventually(texts, [state, ...buttons]);
}

function listsColumn(scope, index, texts) {
  return eventually(async () => (await cellsOf(scope)).map((cells) => cells[index]).sort(), texts);
}

async function download(page, button) {
  const [file] = await Promise.all([page.waitForEvent('download'), press(page, button)]);
  return readFile(await file.path(), 'utf8');
}

test('instances_are_found_by_component_state_and_key', async (context) => {
  const { shop, page, visit } = await openWithLoan(context, 'complete');
  const claims = Array.from({ length: 60 }, (_, index) => JSON.stringify({ label: `C${index}` }));
  await shop.write('claims.jsonl', claims.join('\n'));
  await shop.run('send', 'claims', 'Begin', '--file', 'claims.jsonl');
  await send(shop, 'Begin', 'B');
  await send(shop, 'Begin', 'D', 'doom(fraud)');
  await shop.run('wait', '--idle');
  await shop.run('instances', 'suspend', 'claim', 'C7');

  await visit('/');
  await follow(region(page, 'Needs attention'), /^claim$/);
  await listsColumn(page, 0, ['C7']);
  await page.getByRole('combobox', { name: 'Component' }).selectOption('All');
  await press(page, 'Search');
  await listsColumn(page, 2, ['suspended', 'suspended not resumable']);

  await follow(page, 'Instances 2');
  await sees(page, 'The first 50');
  await press(page, 'Show more');
  await sees(page, '62 in all');
  await page.getByRole('combobox', { name: 'Component' }).selectOption('loan');
  await press(page, 'Search');
  await listsColumn(page, 0, ['B', 'D']);
  await search(page, 'A');
  await sees(page, 'No instance matches');
  await page.getByRole('combobox', { name: 'State' }).selectOption('all');
  await press(page, 'Search');
  await listsColumn(page, 2, ['completed']);
  await follow(page, /^A$/);
  await offers(page, 'completed', []);

  await go(page, '/instances?component=ledger');
  await sees(page, 'no component called "ledger" has instances');
  await go(page, '/instances/loan?key=Z');
  await sees(page, 'loan has no instance with the key "Z"');
});

test('an_instance_offers_just_what_its_state_allows', async (context) => {
  const { shop, page, visit } = await openWithLoan(context, 'note(1)');
  await visit(LOAN_A);
  await offers(page, 'dehydrated', ['Suspend', 'Terminate…']);
  await send(shop, 'Go', 'A', 'await(go) note(2)');
  await sees(region(page, 'Messages'), 'Its handler is running');
  await press(page, 'Suspend');
  await offers(page, 'active', []);
  await sees(page, 'pending suspend');
  await shop.write('go');
  await offers(page, 'suspended', ['Resume', 'Resume in breakpoint', 'Terminate…']);

  await send(shop, 'Go', 'A', 'note(3)');
  await sees(region(page, 'Messages'), 'The instance is suspended');
  await press(page, 'Resume in breakpoint');
  await offers(page, 'in breakpoint', ['Suspend', 'Continue', 'Attach', 'Terminate…']);
  await press(page, 'Attach');
  await sees(region(page, 'Stopped before'), '"script": "note(3)"');
  await sees(region(page, 'Data'), '"notes": "12"');
  await press(page, 'Continue');
  await sees(region(page, 'Data'), '"notes": "123"');

  await press(page, 'Terminate…');
  await press(page, 'Cancel');
  assert.match(await shop.run('instances', 'list'), /dehydrated/);
  await press(page, 'Terminate…');
  await press(page, 'Terminate');
  await offers(page, 'terminated', []);
});

test('terminating_spares_the_instance_that_has_taken_over_the_key', async (context) => {
  const { shop, page, visit } = await openWithLoan(context, 'note(old)');
  await visit(LOAN_A);
  await press(page, 'Terminate…');
  await send(shop, 'Go', 'A', 'complete');
  await send(shop, 'Begin', 'A', 'note(new)');
  await shop.run('wait', '--idle');
  await press(page, 'Terminate');
  await sees(page, 'it is completed, which allows no operation');
  await sees(region(page, 'Data'), '"notes": "new"');
  await offers(page, 'dehydrated', ['Suspend', 'Terminate…']);
});

test('failed_events_and_messages_lead_to_their_instance', async (context) => {
  const { shop, page, visit } = await openShop(context, {}, 'flows.yaml');
  page.on('dialog', () => assert.fail('a script has run'));
  await send(shop, 'Begin', ODD_KEY, 'requires(mended) note(1)');
  await send(shop, 'Go', ODD_KEY, 'note(2)');
  const [id] = await shop.failedIds(1);
  async function followsKey() {
    await page.locator('.facts a .key').click();
    await sees(page, 'Resume in breakpoint');
    assert.equal(await page.locator('h1').textContent(), `Instance ${ODD_KEY}`);
    assert.equal(await page.locator('.planted').count(), 0);
  }

  await visit('/failed');
  await sees(region(page, 'Open events'), ODD_KEY);
  await follow(page, id);
  await sees(page, 'It holds its key');
  await followsKey();
  await follow(region(page, 'Messages'), /-/);
  await followsKey();
  await page.getByRole('link', { name: id }).waitFor();
  await shop.write('mended');
  await press(page, 'Resume');
  await sees(region(page, 'Data'), '"notes": "12"');

  await shop.run('send', 'entries', 'Run', '{"label": "L-7", "script": "reject"}');
  await go(page, `/failed/${(await shop.failedIds(1))[0]}`);
  await sees(page.locator('.facts'), 'L-7');
  assert.equal(await page.locator('.facts a .key').count(), 0);
});

test('data_is_revealed_once_and_timers_are_listed', async (context) => {
  const { shop, page, visit } = await openWithLoan(context, 'hide(4711)');
  await visit(LOAN_A);
  await sees(region(page, 'Data'), '"pin": "[masked]"');
  await press(page, 'Reveal masked values, which is audited');
  await sees(region(page, 'Data'), '"pin": "4711"');

  // The alarm sets itself again, so that there is one for longer than any test may wait.
  await send(shop, 'Go', 'A', `${'alarm('.repeat(10)}${')'.repeat(10)}`);
  await listsColumn(region(page, 'Timers'), 2, ['alarm']);
  await sees(region(page, 'Data'), '"pin": "[masked]"');
  assert.equal((await shop.run('audit')).match(/reveal/g).length, 1);
});

test('leftover_messages_are_saved_as_the_command_saves_them', async (context) => {
  const { shop, page, visit } = await openWithLoan(context, '');
  await shop.run('instances', 'suspend', 'loan', 'A');
  await send(shop, 'Go', 'A', 'complete');
  await send(
    shop,
    'Go',
    'A',
    'note(é)',
    '--repeat',
    '60',
    '--header',
    'x-note: "1"',
    '--best-effort',
  );
  await shop.run('wait', '--idle');
  await shop.run('instances', 'resume', 'loan', 'A');

  await visit(LOAN_A);
  await offers(page, 'completed with discarded messages', ['Terminate…']);
  await sees(page, 'The first 50');
  await press(page, 'Show more');
  await listsColumn(
    region(page, 'Messages'),
    3,
    Array(60).fill('The instance has ended without it.'),
  );
  const saved = await download(page, 'Save');
  await sees(page, 'Saved 60 messages');
  assert.equal(saved, await shop.run('instances', 'save', 'loan', 'A'));
});

test('saving_a_sensitive_message_takes_a_second_audited_step', async (context) => {
  const { shop, page, visit } = await openShop(context, {}, 'accounts.yaml');
  await shop.run('instances', 'break', 'account');
  await shop.send({ customer: 'A', card: { digits: '4711' } });
  await visit('/instances/account?key=A');
  await press(page, 'Save');
  await sees(page, 'may hold sensitive fields');
  assert.doesNotMatch(await shop.run('audit'), /reveal/);
  assert.match(await download(page, 'Save and reveal, which is audited'), /4711/);
  assert.match(await shop.run('audit'), /reveal/);
});

test('breakpoints_are_set_and_cleared', async (context) => {
  const { shop, page, visit } = await openWithLoan(context, '');
  async function set(operation, key) {
    await page.getByRole('combobox').selectOption('loan');
    await field(page, 'Operation').fill(operation);
    await field(page, 'Key').fill(key);
    await press(page, 'Set breakpoint');
  }

  await visit('/instances');
  await follow(page, 'Breakpoints');
  await sees(page, 'No breakpoint is set');
  await set('Og', '');
  await sees(page.getByRole('main').getByRole('alert'), '"Og"');
  await set('Go', ODD_KEY);
  await listsColumn(page, 2, [ODD_KEY]);
  await set('Go', '');
  await listsColumn(page, 3, ['Clear', 'Clear, with 1 narrower']);
  await press(page, 'Clear');
  await eventually(() => cellsOf(page), [['loan', 'Go', 'any', 'Clear']]);

  await send(shop, 'Go', 'A');
  await shop.run('wait', '--idle');
  await follow(page, 'Instances in a breakpoint');
  await listsColumn(page, 0, ['A']);
});

test('the_read_only_token_only_looks_at_instances_on_a_narrow_screen', async (context) => {
  const { shop, page, visit } = await openWithLoan(context, 'hide(4711)', {
    viewport: { width: 390, height: 800 },
  });
  await shop.run('instances', 'break', 'loan');
  await send(shop, 'Go', 'A');
  await shop.run('wait', '--idle');
  await visit('/', await shop.readToken('--read-only'));
  for (const [path, text, buttons] of [
    ['/instances', '1 in all', ['Refresh', 'Search']],
    [LOAN_A, 'The instance is in a breakpoint', ['Save']],
    ['/breakpoints', 'any', []],
  ]) {
    await go(page, path);
    await sees(page.getByRole('main'), text);
    assert.deepEqual(await page.getByRole('button').allTextContents(), buttons, path);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, path);
  }
});
