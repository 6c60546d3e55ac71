import { describe, expect, it } from 'vitest';
import { hostSchema } from '@/lib/model/host';
import { pagePools } from '@/lib/model/layout';
import {
  capabilities,
  lscpuParsable,
  numactl,
  readText,
  refusalOf,
  TWO_CELLS,
} from '@/test/host-files';
import { applyHostFiles, type HostFilesInput } from './host-files';

const LSCPU = lscpuParsable(TWO_CELLS);
const NUMACTL = numactl(TWO_CELLS);

const existing = hostSchema.parse({
  name: 'cmp-01',
  status: 'maintenance',
  cells: TWO_CELLS.map((cell) => ({
    ...cell,
    pages: pagePools(8192, [{ sizeKiB: 2048, total: 512 }]).map((pool) => ({
      ...pool,
      reserved: 8,
    })),
  })),
  dedicatedSet: '2-7',
  sharedSet: '0-1',
  ramRatio: 1.5,
  traits: ['CUSTOM_FAST'],
});

function apply(texts: string[], input: Partial<HostFilesInput> = {}) {
  const readings = texts.map((text, index) => readText(text, `file${index + 1}`));
  return applyHostFiles({ name: 'cmp-01', existing: null, memoryMiB: null, readings, ...input });
}

const noteWith = (words: string) => expect.stringContaining(words);

describe('a new host', () => {
  it('takes cores from lscpu, memory from numactl and sets from nova.conf', () => {
    const { host, notes } = apply([NUMACTL, '[compute]\ncpu_dedicated_set=2-7\n', LSCPU]);
    expect(host).toMatchObject({ cells: TWO_CELLS, dedicatedSet: '2-7', sharedSet: '' });
    expect(notes).toEqual([]);
  });

  it('asks for the memory where no file gives it, and splits it without loss', () => {
    expect(refusalOf(() => apply([LSCPU])).field).toBe('memoryMiB');
    const { host } = apply([LSCPU], { memoryMiB: 4097 });
    expect(host.cells.map((cell) => cell.memoryMiB)).toEqual([2049, 2048]);
  });

  it("prefers a file's memory to the typed one, and says that siblings are unknown", () => {
    const { host, notes } = apply([NUMACTL], { memoryMiB: 1024 });
    expect(host.cells[0]).toMatchObject({ memoryMiB: 8192, cores: [[0], [1], [4], [5]] });
    expect(notes).toContainEqual(noteWith('sibling threads'));
  });

  it('counts a CPU once where several nodes list it', () => {
    const { host, notes } = apply([NUMACTL.replace('2 6 3 7', '0 4 1 5')]);
    expect(host.cells.map((cell) => cell.cores.length)).toEqual([4, 0]);
    expect(notes).toContainEqual(noteWith('kept on the first only: 0-1,4-5'));
  });

  it('reads vcpu_pin_set as the shared set, unless there is a dedicated set', () => {
    const legacy = '[DEFAULT]\nvcpu_pin_set = 2-5\n';
    expect(apply([NUMACTL, legacy]).host.sharedSet).toBe('2-5');
    const { host, notes } = apply([NUMACTL, `${legacy}[compute]\ncpu_dedicated_set = 6\n`]);
    expect(host).toMatchObject({ sharedSet: '', dedicatedSet: '6' });
    expect(notes).toContainEqual(noteWith('vcpu_pin_set is left out'));
  });

  it('falls back on initial ratios, and rounds the disk reserve up', () => {
    const conf =
      '[DEFAULT]\ncpu_allocation_ratio=0.0\ninitial_cpu_allocation_ratio=16\nreserved_host_disk_mb=1025\n';
    expect(apply([NUMACTL, conf]).host).toMatchObject({ cpuRatio: 16, reservedDiskGiB: 2 });
  });

  it('reserves small pages, and says which reserves have no pool', () => {
    const conf =
      'reserved_huge_pages=node:0,size:4,count:9\nreserved_huge_pages=node:1,size:1GB,count:1\n';
    const { host, notes } = apply([NUMACTL, conf]);
    expect(host.cells.map((cell) => cell.pages)).toEqual([
      [{ sizeKiB: 4, total: 8192 * 256, reserved: 9 }],
      [],
    ]);
    expect(notes).toContainEqual(noteWith('1 GiB pages on NUMA node 1 is left out'));
  });

  it.each([
    [
      [LSCPU, NUMACTL.replace('3 7', '3')],
      'file1 and file2 disagree about the CPUs of NUMA node 1',
    ],
    [[capabilities(TWO_CELLS), NUMACTL.replace('8192', '4096')], 'the memory of NUMA node 0'],
    [[capabilities(TWO_CELLS), LSCPU.replace('\n4,0', '\n4,9')], 'which CPUs share a core'],
    [[NUMACTL, 'cpu_shared_set=0\n', 'cpu_shared_set=1\n'], 'disagree about cpu_shared_set'],
    [[NUMACTL, '[compute]\ncpu_shared_set=0-9\n'], /^file2, line 2, .* the host lacks: 8-9/],
    [['cpu_shared_set=0\n'], 'needs a layout'],
    [['{"format":"headroom-snapshot","version":1,"cluster":{"name":"a"}}'], 'a whole cluster'],
  ])('refuses files that do not make a host (%#)', (texts, message) => {
    expect(refusalOf(() => apply(texts)).message).toMatch(message);
  });
});

describe('an existing host', () => {
  it.each([LSCPU, NUMACTL, capabilities(existing.cells)])(
    'keeps what a file omits (%#)',
    (text) => {
      const { host } = apply([text], { existing, memoryMiB: 1024 });
      expect(host).toEqual({ ...existing, measured: ['layout', 'memory'] });
    },
  );

  it('takes both CPU sets from a nova.conf, and says which settings it keeps', () => {
    const { host, notes } = apply(['[compute]\ncpu_shared_set = 0-7\n'], { existing });
    expect(host).toEqual({
      ...existing,
      dedicatedSet: '',
      sharedSet: '0-7',
      measured: ['cpuSets', 'layout', 'memory'],
    });
    expect(notes).toContainEqual(noteWith('keeps its earlier ram_allocation_ratio'));
  });

  it('gives added memory to the small pages', () => {
    const { host } = apply([NUMACTL.replace('8192', '9216')], { existing });
    expect(host.cells[0]?.pages.map((pool) => pool.total)).toEqual([8192 * 256, 512]);
  });

  it('keeps a node without CPUs, which lscpu cannot show', () => {
    const cells = [...existing.cells, { id: 2, cores: [], memoryMiB: 1024, pages: [] }];
    expect(apply([LSCPU], { existing: { ...existing, cells } }).host.cells).toEqual(cells);
  });

  it('refuses a layout that lacks CPUs of its sets', () => {
    const smaller = numactl(TWO_CELLS.slice(0, 1));
    expect(refusalOf(() => apply([smaller], { existing })).field).toBe('dedicatedSet');
  });
});

it('lets the last file of a nova.conf.d win, in whatever order they come', () => {
  const readings = [
    readText('[compute]\ncpu_shared_set=0-1\n', 'nova.conf.d/20-site.conf'),
    readText('[compute]\ncpu_shared_set=0\n', 'nova.conf.d/10-base.conf'),
    readText(capabilities(TWO_CELLS), 'capabilities.xml'),
  ];
  expect(apply([], { readings }).host.sharedSet).toBe('0-1');
});
