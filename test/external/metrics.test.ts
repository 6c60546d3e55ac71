import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { handleMetrics } from '@/lib/api/handle';
import { runtime } from '@/lib/platform/runtime';
import { readSettings } from '@/lib/platform/settings';
import { startRuntime } from '@/lib/platform/start-runtime';
import { seedDemo } from '@/lib/services/demo';
import { client } from '../api/client';
import { storeExampleCluster } from '../api/world';
import { embeddedDatabase } from '../database-server';
import { listen, startPrometheus } from '../prometheus';

const RULES = resolve('deploy/monitoring/rules.yml');
const dashboard = JSON.parse(readFileSync('deploy/monitoring/dashboard.json', 'utf8'));
const endings = [];
let scrape = null;
let prometheus = null;

function promtool(args, input?) {
  const { status, stderr } = spawnSync('promtool', args, { input, encoding: 'utf8' });
  return { status, stderr };
}

async function ask(path, query = {}) {
  const reply = await fetch(`${prometheus.url}/api/v1/${path}?${new URLSearchParams(query)}`);
  const { data, error } = await reply.json();
  expect(error, JSON.stringify(query)).toBeUndefined();
  return data;
}

beforeAll(async () => {
  const { url: databaseUrl, close } = await embeddedDatabase();
  const settings = readSettings({ HEADROOM_SECRET_KEY: randomUUID() }, false);
  endings.push(close, await startRuntime({ settings, databaseUrl, root: process.cwd() }));

  await seedDemo();
  const { ok, owner } = await client();
  await ok('PATCH', `/clusters/${await storeExampleCluster()}`, { name: 'a "quoted" \\ näme' });
  await ok('POST', '/clusters', { name: 'empty' });
  await runtime().db.connection.create({
    data: {
      cluster: { connect: { name: 'demo' } },
      sealedAccess: '',
      facts: { platform: 'openstack', url: 'http://127.0.0.1', login: 'admin', ca: null },
      syncMinutes: 5,
      syncedAt: new Date(),
    },
  });

  const { secret } = await client('admin', { owner, keyRole: 'metrics' });
  const answer = (authorization) =>
    handleMetrics(new Request('http://127.0.0.1/metrics', { headers: { authorization } }));
  scrape = async () => (await answer(`Bearer ${secret}`)).text();
  const server = createServer(async ({ headers }, response) => {
    const reply = await answer(headers.authorization);
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  const job = {
    job_name: 'headroom',
    scrape_interval: '3s',
    authorization: { credentials: secret },
    static_configs: [{ targets: [await listen(server)] }],
  };
  const global = { evaluation_interval: '1s' };
  prometheus = await startPrometheus({ global, rule_files: [RULES], scrape_configs: [job] });
  endings.push(() => server.close(), prometheus.close);
  await vi.waitFor(
    async () => {
      const { result } = await ask('query', { query: 'count_over_time(headroom_vms[1m]) > 1' });
      expect(result).toHaveLength(3);
    },
    { timeout: 120_000, interval: 500 },
  );
}, 240_000);

afterAll(async () => {
  for (const end of endings.reverse()) await end();
});

test('/metrics passes `promtool check metrics`, with every family and with awkward names', async () => {
  const text = await scrape();
  const families = Array.from(text.matchAll(/^# TYPE (\w+)/gm), ([, family]) => family);
  expect(families).toContain('headroom_flavor_slots');
  expect(families.filter((family) => !text.includes(`\n${family}{`))).toEqual([]);
  expect(promtool(['check', 'metrics'], text)).toEqual({ status: 0, stderr: '' });
  const misnamed = text.replaceAll('operations_total', 'operations');
  expect(promtool(['check', 'metrics'], misnamed).status).not.toBe(0);
});

test('the alert rules pass their tests, which leave none of them out', () => {
  const tests = RULES.replace('.yml', '.test.yml');
  expect(promtool(['test', 'rules', tests])).toEqual({ status: 0, stderr: '' });
  const namesIn = (file, pattern) =>
    new Set(Array.from(readFileSync(file, 'utf8').matchAll(pattern), ([, name]) => name));
  expect(namesIn(tests, /alertname: (\w+)/g)).toEqual(namesIn(RULES, /alert: (\w+)/g));
});

test('Prometheus evaluates each rule, on metrics that exist', async () => {
  const { groups } = await ask('rules');
  expect(groups[0].rules.filter(({ health }) => health !== 'ok')).toEqual([]);
  const named = new Set(readFileSync(RULES, 'utf8').match(/headroom_\w+/g));
  expect(await ask('label/__name__/values')).toEqual(expect.arrayContaining([...named]));
});

test("the dashboard's variable lists the clusters", async () => {
  const { query } = dashboard.templating.list.find(({ name }) => name === 'cluster');
  const [, series, label] = /^label_values\((\w+), (\w+)\)$/.exec(query);
  expect(await ask(`label/${label}/values`, { 'match[]': series })).toContain('demo');
});

const queries = dashboard.panels.flatMap(({ title, targets }) =>
  targets.map((target) => ({ title, ...target })),
);

test.each(queries)('the panel $title has figures', async ({ expr, legendFormat }) => {
  const { result } = await ask('query', { query: expr.replaceAll('$cluster', 'demo') });
  expect(result).not.toEqual([]);
  expect(result.filter(({ value }) => !Number.isFinite(Number(value[1])))).toEqual([]);
  for (const [, label] of legendFormat.matchAll(/\{\{(\w+)\}\}/g))
    expect(
      result.some(({ metric }) => label in metric),
      label,
    ).toBe(true);
});
