// Traces, the browser of monitoring events, and the diagram of a large assembly.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cellsOf, field, follow, openShop, region, search, sees } from './browser.js';
import { CRASHING_ORDER, eventually, FOREIGN_ORDER, GOOD_ORDER, VOUCHER_ORDER } from './shop.js';

/** For each unit of work, its calls and how they ended. */
function timelineOf(page) {
  return page
    .locator('.unit')
    .evaluateAll((units) =>
      units.map((unit) =>
        [...unit.querySelectorAll('li')].map((call) =>
          ['.call-name', '.badge'].map((part) => call.querySelector(part).textContent).join(' '),
        ),
      ),
    );
}

test('a_trace_shows_each_unit_of_work_at_its_own_scale', async (context) => {
  const { shop, page, visit } = await openShop(context);
  await shop.send(VOUCHER_ORDER);
  const [id] = await shop.failedIds(1);
  await visit(`/failed/${id}`);
  await follow(page, 'Timeline of the request');
  await eventually(
    () => timelineOf(page),
    [['checkout · Place exit', 'pricing · Quote exit'], ['billing · Charge rejected']],
  );
  const boxOf = (index) => page.locator('li.call .bar').nth(index).boundingBox();
  const [outer, inner, later] = await Promise.all([0, 1, 2].map(boxOf));
  assert.ok(inner.x > outer.x && inner.width < outer.width);
  assert.ok(Math.abs(later.width - outer.width) < 1 && outer.width > 200);
  await sees(region(page, 'Failed events of this request'), id);
});

test('a_crash_is_paired_with_its_entry', async (context) => {
  const { shop, page, visit } = await openShop(context);
  await shop.send(CRASHING_ORDER);
  await visit(`/traces/${await shop.failedIds(1)}`);
  await eventually(() => timelineOf(page), Array(3).fill(['checkout · Place crash']));
});

test('attempts_stand_in_when_nothing_was_recorded', async (context) => {
  const { shop, page, visit } = await openShop(context);
  for (const component of ['checkout', 'pricing']) {
    await shop.ask({ watch: { component, entry: 'NONE', exit: 'NONE', failure: 'NONE' } });
  }
  await shop.send(FOREIGN_ORDER);
  await visit(`/traces/${await shop.failedIds(1)}`);
  await eventually(
    () => timelineOf(page),
    Array(3).fill(['checkout · Place exception', 'pricing exception']),
  );
});

test('a_resubmitted_event_shows_each_attempt_once', async (context) => {
  const { shop, page, visit } = await openShop(context);
  await shop.send(FOREIGN_ORDER);
  const [id] = await shop.failedIds(1);
  await shop.run('failed', 'resubmit', id);
  await eventually(async () => (await shop.event(id)).history.length, 5);
  await visit(`/traces/${id}`);
  await eventually(
    () => timelineOf(page),
    Array(5).fill(['checkout · Place exception', 'pricing · Quote exception']),
  );
});

test('monitoring_events_are_switched_and_searched', async (context) => {
  const { shop, page, visit } = await openShop(context);
  await visit('/events');
  await page.locator('summary').click();
  await field(page, 'entry of mail.Confirm').selectOption('full');
  await sees(page, 'Switched what is recorded of mail.Confirm.');
  await shop.restore('carrier');
  await shop.send(GOOD_ORDER, 2);
  await shop.run('wait', '--idle');

  await search(page, "component = 'mail'");
  const list = region(page, 'Newest first');
  await eventually(
    async () => (await cellsOf(list)).map((cells) => cells.slice(1, 3)),
    Array(2).fill(['entry', 'mail · Confirm']),
  );
  await list.locator('summary').first().click();
  await sees(list, '"city": "Basel"');
  await search(page, 'kind =');
  await sees(page.getByRole('search'), /column \d+/);
});

/** Twenty components with long wires, cycles and a loop, of which the last is an import. */
function tangledAssembly() {
  const nameOf = (index) => `part-${index}`;
  const components = Array.from({ length: 20 }, (_, index) => {
    const targets = [
      2 * index + 1,
      2 * index + 2,
      ...({ 0: [17], 5: [5], 6: [2], 12: [0] }[index] ?? []),
    ];
    const wires = targets
      .filter((target) => target < 20)
      .map((target) => ({ target: nameOf(target), is_async: target % 2 === 0 }));
    return {
      name: nameOf(index),
      destination: `component.${nameOf(index)}`,
      is_import: index === 19,
      wires,
    };
  });
  return {
    components,
    exports: [{ name: 'in', destination: 'export.in', wire: { target: nameOf(0) } }],
    queues: [],
    topics: [],
    subscriptions: [],
    diversions: [],
  };
}

/** Runs in the page, and counts the nodes that overlap and the wires that run behind a node. */
function measureDiagram() {
  const boxes = [...document.querySelectorAll('.node rect')].map((node) =>
    node.getBoundingClientRect(),
  );
  const covering = ({ x, y }) =>
    boxes.filter(
      (box) => x > box.left + 2 && x < box.right - 2 && y > box.top + 2 && y < box.bottom - 2,
    );
  const wires = [...document.querySelectorAll('.diagram .wire')];
  const pointsOf = (wire) =>
    Array.from({ length: 50 }, (_, step) =>
      wire
        .getPointAtLength((wire.getTotalLength() * step) / 49)
        .matrixTransform(wire.getScreenCTM()),
    );
  return {
    nodes: boxes.length,
    wires: wires.length,
    overlaps: boxes.filter((box) => covering({ x: box.x + 5, y: box.y + 5 }).length > 1).length,
    hidden: wires.filter((wire) => pointsOf(wire).some((point) => covering(point).length > 0))
      .length,
  };
}

test('the_diagram_copes_with_cycles_and_twenty_components', async (context) => {
  const { shop, page, visit } = await openShop(context);
  const assembly = tangledAssembly();
  const { status } = await shop.ask({ get_status: {} });
  status.destinations = [...assembly.exports, ...assembly.components].map(({ destination }) => ({
    ...status.destinations[0],
    name: destination,
  }));
  await page.route('**/api/admin', (route) =>
    route.fulfill({ json: { assembly, status, groups: { groups: [], omitted: '0' } } }),
  );
  await visit('/');
  await page.getByRole('link', { name: /^import part-19/ }).waitFor();
  assert.deepEqual(await page.evaluate(measureDiagram), {
    nodes: 21,
    wires: 24,
    overlaps: 0,
    hidden: 0,
  });
});
