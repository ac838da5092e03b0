// XA branches that their transaction manager has left in doubt.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cellsOf, follow, openShop, press, region, sees } from './browser.js';
import { eventually } from './shop.js';

test('console_decides_a_branch_in_doubt', async (context) => {
  const { shop, page, visit } = await openShop(context, {}, 'queues.yaml');
  const states = async () => (await cellsOf(page)).map((cells) => cells[1]).sort();
  await shop.prepareBranch('queue.unpaid', 'a');
  await shop.prepareBranch('queue.unpaid', 'b');

  await visit('/');
  await sees(region(page, 'Needs attention'), '2 in doubt');
  await follow(region(page, 'Needs attention'), 'Transactions');
  await eventually(states, ['prepared', 'prepared']);
  await press(page.getByRole('row', { name: '1:61:' }), 'Commit…');
  await press(page.getByRole('dialog'), 'Commit');
  await press(page.getByRole('row', { name: '1:62:' }), 'Roll back…');
  await press(page.getByRole('dialog'), 'Cancel');
  await eventually(states, ['heuristically-committed', 'prepared']);
  assert.match(await shop.run('messages', 'list', 'queue.unpaid', '--json'), /^[^\n]+\n$/);

  const metrics = await (await fetch(`${shop.origin}/metrics`)).text();
  assert.match(metrics, /^twohop_transactions_in_doubt\S* 1$/m);
  assert.ok(Number(/^twohop_oldest_in_doubt_age_seconds\S* (.*)$/m.exec(metrics)[1]) > 1);

  await visit('/transactions', await shop.readToken('--read-only'));
  await page.reload();
  await sees(page, 'read-only');
  await sees(page, '1:62:');
  assert.equal(await page.getByRole('button', { name: 'Commit…' }).count(), 0);
});
