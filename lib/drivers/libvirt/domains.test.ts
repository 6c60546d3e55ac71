import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { domainOf } from '@/lib/scheduler/domain';
import { cluster, flavor, host, pinned, start } from '@/test/builders';
import { adopt } from './adopt';
import { Definition } from './definition';
import { disksOf, whyBarred } from './disks';
import { resize, tune } from './edit';
import { reportOn } from './report';
import { sh } from './shell';

const HOST = host('a', { nodes: 2, cpus: 8, dedicatedSet: '2-7,10-15', sharedSet: '0-1,8-9' });
const READING = { host: HOST, defaultPageKiB: 2048 };

function definition(more = '', vcpu = '<vcpu>2</vcpu>') {
  return new Definition(
    `<domain type='kvm'><name>v</name><memory unit='KiB'>1048576</memory>${vcpu}${more}</domain>`,
  );
}

const pins = (...sets) =>
  `<cputune>${sets.map((set, vcpu) => `<vcpupin vcpu='${vcpu}' cpuset='${set}'/>`).join('')}</cputune>`;
const boundTo = (node) => `<numatune><memory mode='strict' nodeset='${node}'/></numatune>`;

function seen(itsDefinition, rest = {}) {
  const sighting = {
    uuid: 'u',
    host: 'a',
    state: 'running',
    isActive: true,
    affinities: {},
    definition: itsDefinition,
    ...rest,
  };
  return { ...sighting, ...adopt(sighting, READING) };
}

describe('a domain is adopted as it is', () => {
  const guestCells = `<cpu><numa><cell id='0' cpus='0' memory='524288'/><cell id='1' cpus='1' memory='524288'/></numa></cpu>`;

  test.each([
    ['floating', '', [], {}],
    ['pinned', pins(10, 11), [[1, [10, 11]]], { 'hw:cpu_policy': 'dedicated' }],
    [
      'with its memory on another node',
      pins(10, 11) + boundTo(0),
      [[0, [10, 11]]],
      { 'hw:cpu_policy': 'dedicated' },
    ],
    ['only bound', boundTo(1), [[1, []]], { 'hw:numa_nodes': '1' }],
    [
      'partly pinned',
      pins('0-1', 3),
      [[0, [3]]],
      { 'hw:cpu_policy': 'mixed', 'hw:cpu_dedicated_mask': '1' },
    ],
    [
      'with two vCPUs on a CPU',
      pins(3, 3),
      [[0, [3]]],
      { 'hw:cpu_policy': 'mixed', 'hw:cpu_dedicated_mask': '0' },
    ],
    [
      'over two nodes',
      pins(2, 10) + guestCells,
      [
        [0, [2]],
        [1, [10]],
      ],
      { 'hw:numa_nodes': '2' },
    ],
    [
      'on huge pages of no known node',
      '<memoryBacking><hugepages/></memoryBacking>',
      [],
      { 'hw:mem_page_size': '2048' },
    ],
  ])('%s', (_what, xml, cells, specs) => {
    const { placement, flavor: derived } = seen(definition(xml));
    expect(placement.cells.map((each) => [each.cell, each.pins])).toEqual(cells);
    expect(derived.extraSpecs).toMatchObject(specs);
  });

  test("by the kernel's pins, and by the vCPUs that are plugged in", () => {
    const domain = seen(definition(pins(2, 3), "<vcpu current='2'>8</vcpu>"), {
      affinities: { 0: '6', 1: '7' },
    });
    expect(domain).toMatchObject({
      flavor: { vcpus: 2 },
      facts: { mostVcpus: 8 },
      placement: { cells: [{ pins: [6, 7] }] },
    });
  });
});

describe('an edit', () => {
  function tuned(vmFlavor, xml, spec = HOST) {
    const state = cluster([spec], { settings: { platform: 'libvirt' } });
    const vm = start(state, vmFlavor);
    return { vm, edited: tune(definition(xml), domainOf(state, vm, vm.placement), vmFlavor) };
  }

  test.each([
    pinned(2, 1, { 'hw:emulator_threads_policy': 'isolate' }),
    flavor(2, 1, { 'hw:numa_nodes': '1', 'app:note': `<"&'>` }),
    flavor(2),
  ])('reads back as the flavor and placement that made it: %#', (vmFlavor) => {
    const { vm, edited } = tuned(vmFlavor, pins(14, 15) + boundTo(1));
    expect(seen(new Definition(edited.toString()))).toMatchObject({
      flavor: vmFlavor,
      placement: vm.placement,
    });
  });

  test('leaves alone what is not its own', () => {
    const foreign = `<!-- why --><metadata><app:x xmlns:app="urn:app">1 &lt; 2</app:x></metadata><devices><graphics passwd="p&amp;q"/></devices>`;
    const text = tuned(pinned(2), foreign).edited.toString();
    for (const part of [
      '<!-- why -->',
      '<app:x xmlns:app="urn:app">1 &lt; 2</app:x>',
      'passwd="p&amp;q"',
    ])
      expect(text).toContain(part);
  });

  test('a shared set of one CPU is no pin, and a pin by hand is', () => {
    const { edited } = tuned(flavor(1), '', host('a', { sharedSet: '3' }));
    edited.set('vcpu', {}, 1);
    expect(seen(edited).placement.cells).toEqual([]);
    expect(seen(edited, { affinities: { 0: '5' } }).placement.cells).toEqual([
      { cell: 0, pins: [5] },
    ]);
  });

  test.each([
    [4, '8', { sockets: '2', cores: '2', threads: '2' }],
    [12, '12', { sockets: '3', cores: '2', threads: '2' }],
    [10, '10', { sockets: '1', cores: '10', threads: '1' }],
  ])(
    'a resize to %i vCPUs has at most %s, and a topology that multiplies to that',
    (vcpus, most, topology) => {
      const before = definition(
        "<cpu><topology sockets='2' cores='2' threads='2'/></cpu>",
        "<vcpu current='2'>8</vcpu>",
      );
      const after = resize(before, flavor(vcpus));
      expect([after.report().vcpus, after.text('vcpu')]).toEqual([vcpus, most]);
      for (const [level, size] of Object.entries(topology))
        expect(after.attribute('cpu/topology', level)).toBe(size);
    },
  );
});

test.each([
  ['running', 'migrated', 'running on two hosts'],
  ['paused', 'migrating', 'being migrated'],
  ['paused', 'post-copy failed', 'split by a broken post-copy migration'],
  ['shut off', 'unknown', undefined],
])('a VM that is also %s (%s) on another host', (state, reason, cloudState) => {
  const isActive = state !== 'shut off';
  const report = reportOn([
    seen(definition()),
    seen(definition(), { host: 'b', state, reason, isActive }),
  ]);
  expect([report.cloudState, report.placement.host, report.claim?.host]).toEqual([
    cloudState,
    'a',
    isActive ? 'b' : undefined,
  ]);
});

test('storage is local unless it is declared shared', () => {
  const disk = (source, more = '') => `<disk><source ${source}/>${more}</disk>`;
  const sources = [
    disk("file='/nfs/a'", "<backingStore><source file='/base'/></backingStore>"),
    disk("file='/nfs2/a'"),
    disk("file='/nfs/../a'"),
    disk("file='/iso'", '<readonly/>'),
    disk("dev='/dev/sdb'"),
    disk("protocol='rbd' name='pool/a'"),
  ];
  const disks = disksOf(definition(`<devices>${sources.join('')}</devices>`), ['/nfs']);
  expect(disks.map(({ need }) => need)).toEqual([
    'present',
    'present',
    'copied',
    'copied',
    'present',
    'fixed',
  ]);
  expect(whyBarred(disks, new Set(['/nfs/a']))).toBe('The host does not have /base.');
  const copied = disks.filter(({ need }) => need === 'copied');
  expect(whyBarred(copied, new Set())).toBeNull();
  expect(whyBarred(copied, new Set([copied[0].path]))).toContain('a copy never overwrites');
});

test('text stays one word of a script', () => {
  const words = [`it's`, '$(echo no) `no` \\ " !', 'two\nlines', '-n', '*'];
  expect(execFileSync('sh', ['-c', sh`printf '%s\\0' ${words}`], { encoding: 'utf8' })).toBe(
    `${words.join('\0')}\0`,
  );
});
