// Gives each test a shop and a page. Any error of the page, breach of its content security policy
// or request to another origin fails the test.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after } from 'node:test';
import { chromium } from 'playwright-core';
import { PATIENCE_MS, Shop } from './shop.js';

export function launch() {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);
  assert.ok(executablePath, 'there is no chromium on the PATH');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

async function watchForMishaps(page, origin) {
  const mishaps = [];
  page.on('pageerror', (error) => mishaps.push(error.stack));
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== origin) mishaps.push(`a request for ${request.url()}`);
  });
  await page.addInitScript(() => {
    addEventListener('securitypolicyviolation', ({ violatedDirective }) =>
      reportError(new Error(`a violation of ${violatedDirective}`)),
    );
  });
  return mishaps;
}

let launched;
after(async () => (await launched)?.close());

/** `visit` loads a path, with the operator's token unless it is given another or none. */
export async function openShop(test, contextOptions = {}, descriptor = 'shop.yaml') {
  launched ??= launch();
  const context = await (await launched).newContext(contextOptions);
  const page = await context.newPage();
  const shop = new Shop(descriptor);
  let mishaps = [];
  test.after(async () => {
    await context.close();
    await shop.close();
    assert.deepEqual(mishaps, []);
  });
  await shop.open();
  mishaps = await watchForMishaps(page, shop.origin);
  page.setDefaultTimeout(PATIENCE_MS);
  const visit = (path, token = shop.token) =>
    page.goto(shop.origin + path + (token && `#token=${token}`));
  return { shop, page, visit };
}

/** Goes to a view as the back button does, which is far quicker than loading the page again. */
export async function go(page, path) {
  await page.getByRole('navigation', { name: 'Views' }).waitFor();
  await page.evaluate((address) => {
    history.pushState(null, '', address);
    dispatchEvent(new PopStateEvent('popstate'));
  }, path);
}

export function press(scope, name) {
  return scope.getByRole('button', { name, exact: true }).click();
}

export function follow(scope, name) {
  return scope.getByRole('link', { name }).first().click();
}

export function field(scope, label) {
  return scope.getByLabel(label, { exact: true });
}

export function region(page, name) {
  return page.getByRole('region', { name, exact: true });
}

export function sees(scope, text) {
  return scope.getByText(text).filter({ visible: true }).first().waitFor();
}

export async function search(page, text) {
  await page.getByRole('searchbox').fill(text);
  await page.getByRole('searchbox').press('Enter');
}

/** The texts of a table's cells, row by row. */
export function cellsOf(scope) {
  return scope
    .locator('tbody tr')
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
}
