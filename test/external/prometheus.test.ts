import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { defaultQueries, prometheusSettingsSchema } from '@/lib/model/usage';
import { measure } from '@/lib/services/usage/measure';
import { describeMatches } from '@/lib/services/usage/source';
import { cluster, flavor, host, start } from '@/test/builders';
import { listen, startPrometheus } from '../prometheus';

/* A real Prometheus from PATH, behind a password, scrapes stand-ins for the libvirt exporters. */

const PASSWORD = 'test';
/** From the Prometheus guide to basic authentication, where it is the hash of "test". */
const PASSWORD_HASH = '$2b$12$hNf2lSsxfm0.i4a.1kVpSOVyBCfIB51VRjgBUyv6kdnyTlgWj81Ay';

const DOMAINS = [
  { domain: 'instance-01', id: 'nova-busy', busyCpus: 3, gib: 2 },
  { domain: 'instance-02', id: 'nova-idle', busyCpus: 0, gib: 1 },
  { domain: 'instance-03', id: 'nova-stranger', busyCpus: 1, gib: 1, guestGib: 6 },
];

const state = cluster([host('cmp-01'), host('cmp-02')]);
for (const id of ['busy', 'idle', 'silent']) start(state, flavor(4), { id, cloudId: `nova-${id}` });

const INOVEX = (domain, id) =>
  `libvirt_domain_openstack_info{domain="${domain}",instance_id="${id}"} 1`;
const TINKOFF = (domain, id) => `libvirt_domain_info_meta{domain="${domain}",uuid="${id}"} 1`;

/** By path. */
const EXPORTERS = { '/inovex': INOVEX, '/tinkoff': TINKOFF };

/** Each set-up has its own label, by which a test picks it. */
const SETUPS = {
  plain: [['/inovex', 'cmp-01.test:9177']],
  tinkoff: [['/tinkoff', 'cmp-01.test:9177']],
  'two jobs': [
    ['/inovex', 'cmp-01.test:9177'],
    ['/inovex', 'cmp-01.test:9177'],
  ],
  'two jobs that name the host differently': [
    ['/inovex', 'cmp-01.test:9177'],
    ['/inovex', 'cmp-01'],
  ],
};

function exposition(infoOf) {
  const now = Date.now();
  const lines = DOMAINS.flatMap(({ domain, id, busyCpus, gib, guestGib }) => [
    infoOf(domain, id),
    `libvirt_domain_info_cpu_time_seconds_total{domain="${domain}"} ${(busyCpus * now) / 1000} ${now}`,
    `libvirt_domain_memory_stats_rss_bytes{domain="${domain}"} ${gib * 2 ** 30}`,
    `libvirt_domain_memory_stats_available_bytes{domain="${domain}"} ${guestGib ? 8 * 2 ** 30 : 0}`,
    `libvirt_domain_memory_stats_unused_bytes{domain="${domain}"} ${guestGib ? (8 - guestGib) * 2 ** 30 : 0}`,
  ]);
  return `${lines.join('\n')}\n`;
}

const exporter = createServer((request, response) => {
  response
    .writeHead(200, { 'content-type': 'text/plain; version=0.0.4' })
    .end(exposition(EXPORTERS[request.url]));
});
let prometheus = null;
let url: string;

beforeAll(async () => {
  const targets = [await listen(exporter)];
  const config = {
    scrape_configs: Object.entries(SETUPS).flatMap(([setup, jobs]) =>
      jobs.map(([path, instance], index) => ({
        job_name: `${setup} ${index}`,
        metrics_path: path,
        scrape_interval: '1s',
        static_configs: [{ targets, labels: { instance, setup } }],
      })),
    ),
  };
  prometheus = await startPrometheus(config, { basic_auth_users: { headroom: PASSWORD_HASH } });
  url = prometheus.url;
  const isScraped = async (setup) =>
    expect((await measured(queriesIn(setup))).vm.measurements).toHaveLength(2);
  await vi.waitFor(() => Promise.all(Object.keys(SETUPS).map(isScraped)), {
    timeout: 90_000,
    interval: 500,
  });
}, 120_000);

afterAll(async () => {
  await prometheus?.close();
  exporter.closeAllConnections();
  exporter.close();
});

/** The default queries, as if Prometheus held only this set-up. */
function queriesIn(setup, platform = 'openstack', interval = '$interval') {
  const text = JSON.stringify(defaultQueries(platform))
    .replace(/libvirt_\w+/g, `$&{setup='${setup}'}`)
    .replaceAll('$interval', interval);
  return JSON.parse(text);
}

const settingsWith = (changes = {}) =>
  prometheusSettingsSchema.parse({
    url,
    username: 'headroom',
    ...queriesIn('plain'),
    ...changes,
  });
const measured = (changes, password = PASSWORD) => measure(state, settingsWith(changes), password);
const withVmCpu = (cpu) => ({ vm: { ...queriesIn('plain').vm, cpu } });

test('the default queries find hosts and Nova servers, and say what they did not', async () => {
  const result = await measured();
  expect(result.host.measurements).toMatchObject([{ key: 'cmp-01', memoryUsedMiB: 4096 }]);
  expect(result.vm.measurements).toMatchObject([
    { key: 'busy', memoryUsedMiB: 2048 },
    { key: 'idle', memoryUsedMiB: 1024, cpuPercent: 0 },
  ]);
  expect(describeMatches(result, settingsWith())).toEqual({
    summary: 'Matched 1 of 2 hosts and 2 of 3 running VMs.',
    problems: [
      'The VM CPU query names what this cluster lacks: nova-stranger.',
      'The VM memory query names what this cluster lacks: nova-stranger.',
    ],
  });
});

test.each(Object.keys(SETUPS))(
  '%s: each domain counts once, when the samples fill the window of the rate',
  async (setup) => {
    await vi.waitFor(
      async () => {
        const result = await measured(queriesIn(setup, 'openstack', '4s'));
        expect(result.host.measurements[0].memoryUsedMiB).toBe(4096);
        expect(result.vm.measurements[0].memoryUsedMiB).toBe(2048);
        expect(result.vm.measurements[0].cpuPercent).toBeCloseTo(75, 1);
        expect(result.host.measurements[0].cpuPercent).toBeCloseTo(50, 1);
      },
      { timeout: 60_000, interval: 500 },
    );
  },
);

test.each(Object.keys(SETUPS))(
  "%s: a VM on huge pages has its guest's figure, or none",
  async (setup) => {
    const pooled = cluster([host('cmp-01', { hugePages: [{ sizeKiB: 1024 ** 2, total: 32 }] })]);
    const huge = flavor(4, 8, { 'hw:mem_page_size': '1GB' });
    start(pooled, flavor(4, 8), { id: 'plain', cloudId: 'nova-busy' });
    start(pooled, huge, { id: 'silent', cloudId: 'nova-idle' });
    start(pooled, huge, { id: 'reporting', cloudId: 'nova-stranger' });
    const settings = settingsWith(queriesIn(setup));
    const result = await measure(pooled, settings, PASSWORD);
    expect(result.host.measurements).toMatchObject([{ memoryUsedMiB: 4096 + 2 * 8192 }]);
    expect(result.vm.measurements).toMatchObject([
      { key: 'plain', memoryUsedMiB: 2048 },
      { key: 'silent', memoryUsedMiB: null },
      { key: 'reporting', memoryUsedMiB: 6144 },
    ]);
    expect(describeMatches(result, settings).problems).toEqual([
      'There is CPU but no memory for 1 VM.',
      'Resident size leaves out the huge pages of 1 VM. A guest needs the balloon driver to report its own memory.',
    ]);
  },
);

test("oVirt's default queries go by the domain's name", async () => {
  const engine = cluster([host('cmp-01')]);
  start(engine, flavor(4), { id: 'engine-id', name: 'instance-01' });
  const { vm } = await measure(engine, settingsWith(queriesIn('plain', 'ovirt')), PASSWORD);
  expect(vm.measurements).toMatchObject([{ key: 'engine-id', memoryUsedMiB: 2048 }]);
});

test.each([
  ['a wrong password', () => measured({}, 'wrong'), 'Prometheus refused (HTTP 401)'],
  ['a wrong path', () => measured({ url: `${url}/nothing` }), 'Prometheus refused (HTTP 404)'],
  ['bad PromQL', () => measured(withVmCpu('sum(')), /in the VM CPU query, .*parse error/],
  ['a range vector', () => measured(withVmCpu('up[1m]')), 'must be an instant vector'],
])('%s is named', async (_name, ask, words) => {
  await expect(ask()).rejects.toThrow(words);
});

test('NaN is no data', async () => {
  const { vm } = await measured(withVmCpu('libvirt_domain_openstack_info * 0 / 0'));
  expect(vm.measurements).toEqual([]);
});
