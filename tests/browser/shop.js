// Runs the shop module in a real engine, in a scratch folder and on a free loopback port.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const BUILD = resolve(process.env.TWOHOP_BUILD ?? 'build/test');
const TWOHOP = join(BUILD, 'bin/twohop');
const POLL_MS = 25;

export const PATIENCE_MS = 30_000;

export const GOOD_ORDER = {
  customer: 'C-1042',
  currency: 'EUR',
  address: { street: 'Quay 7', city: 'Basel' },
  items: [{ sku: 'A-1', count: 2 }],
};
export const FOREIGN_ORDER = { ...GOOD_ORDER, currency: 'CHF' };
export const VOUCHER_ORDER = { ...GOOD_ORDER, voucher: 'SPRING' };
export const CRASHING_ORDER = { ...GOOD_ORDER, address: undefined };

/** Waits until `look` gives what is expected, or fails with the last difference. */
export async function eventually(look, expected) {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    const actual = await look();
    try {
      return assert.deepEqual(actual, expected);
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    await sleep(POLL_MS);
  }
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export class Shop {
  #folder;
  #engine;
  #log = '';
  #descriptor;

  constructor(descriptor) {
    this.#descriptor = descriptor;
  }

  async open() {
    this.#folder = await mkdtemp(join(tmpdir(), 'twohop-'));
    this.origin = `http://127.0.0.1:${await freePort()}`;
    await this.start();
    this.token = await this.readToken();
  }

  #options() {
    const env = { ...process.env, TWOHOP_DATA: 'data', SHOP_CONSOLE: new URL(this.origin).host };
    return { cwd: this.#folder, env };
  }

  async start() {
    this.#engine = spawn(TWOHOP, ['run', join(BUILD, 'tests/browser', this.#descriptor)], {
      ...this.#options(),
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.#engine.stderr.on('data', (text) => (this.#log += text));
    await this.run('wait', '--ready', '--timeout', `${PATIENCE_MS}ms`).catch(() =>
      assert.fail(this.#log),
    );
  }

  /** A sanitizer's finding in the engine fails the test here. */
  async stop() {
    const engine = this.#engine;
    if (engine.exitCode === null && engine.signalCode === null) {
      const killer = setTimeout(() => engine.kill('SIGKILL'), PATIENCE_MS);
      engine.kill();
      await once(engine, 'exit');
      clearTimeout(killer);
    }
    assert.equal(engine.exitCode, 0, this.#log.slice(-4000));
  }

  async close() {
    await this.stop().finally(() => rm(this.#folder, { recursive: true }));
  }

  /** Runs the twohop command, and gives its output. */
  async run(...words) {
    return (await promisify(execFile)(TWOHOP, words, this.#options())).stdout;
  }

  /** Leaves an XA branch prepared, which sends one message to `queue`. */
  async prepareBranch(queue, name) {
    const preparer = join(BUILD, 'tests/e2e/xa-preparer');
    await promisify(execFile)(preparer, ['data', queue, name], this.#options());
  }

  async readToken(...options) {
    return JSON.parse(await this.run('console', '--json', ...options)).token;
  }

  /** Asks the admin service directly, to see what the pages have done. */
  async ask(request) {
    const response = await fetch(`${this.origin}/api/admin`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${this.token}` },
      body: JSON.stringify(request),
    });
    const answer = await response.json();
    assert.equal(answer.refusal, undefined);
    return answer;
  }

  send(order, count = 1, ...options) {
    return this.run(
      'send',
      'orders',
      'Place',
      JSON.stringify(order),
      '--repeat',
      String(count),
      ...options,
    );
  }

  /** Writes a file where the engine and the command run. */
  write(name, content = '') {
    return writeFile(join(this.#folder, name), content);
  }

  async sendBytes(operation, bytes) {
    await this.write('bytes', bytes);
    await this.run('send', 'orders', operation, '--raw', 'bytes');
  }

  /** Brings back the "carrier" or the "exchange-rates". */
  restore(name) {
    return this.write(name);
  }

  untilFailed(count) {
    return eventually(
      async () => Number((await this.ask({ get_status: {} })).status.failed),
      count,
    );
  }

  /** Waits for `count` open events, and gives their ids. */
  async failedIds(count) {
    await this.untilFailed(count);
    const ids = [];
    for (let search = {}; search;) {
      const { events } = await this.ask({ list_events: { search } });
      ids.push(...events.events.map(({ id }) => id));
      search = events.next;
    }
    return ids;
  }

  async event(id) {
    return (await this.ask({ show_event: { id, reveal: true } })).event;
  }

  async payload(id) {
    return JSON.parse((await this.event(id)).payload.json);
  }
}
