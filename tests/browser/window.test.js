// A destination outside its service window.
import { test } from 'node:test';
import { openShop, region, sees } from './browser.js';

const DAY_MS = 86_400_000;

test('closed_destination_shows_when_it_opens', async (context) => {
  const opening = new Date(Date.now() + 3 * DAY_MS);
  process.env.SHOP_DAY = opening.toLocaleDateString('en', { weekday: 'long', timeZone: 'UTC' });
  const { page, visit } = await openShop(context, {}, 'window.yaml');
  await visit('/');
  const day = opening.toISOString().slice(0, 'YYYY-MM-DD'.length);
  await sees(region(page, 'Destinations'), `closed until ${day} 22:00:00 UTC`);
});
