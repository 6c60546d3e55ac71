import { describe, expect, it } from 'vitest';
import { readText, refusalOf } from '@/test/host-files';
import { describeReading } from '../read-file';
import { readNovaConf } from './read';

describe('nova.conf', () => {
  it('reads quotes, colons, exclusions, continuations and repeats as Nova does', () => {
    const { options } = readNovaConf(
      [
        '[DEFAULT]',
        'ram_allocation_ratio = 2',
        'ram_allocation_ratio: 1.5',
        '; disk_allocation_ratio = 9',
        'compute_units_per_core = 0.5',
        '[COMPUTE]',
        'cpu_shared_set = "^1,0-3"',
        'cpu_dedicated_set = 4-5,',
        '  8-9',
        'cpu_priority_mix_enable = yes\n',
      ].join('\n'),
    );
    expect(options).toEqual({
      ramRatio: 1.5,
      unitsPerCore: 0.5,
      sharedSet: '0,2-3',
      dedicatedSet: '4-5,8-9',
      priorityMix: true,
    });
  });

  it('is described with every ratio that it sets', () => {
    const reading = readText(
      '[DEFAULT]\nram_allocation_ratio = 1.5\ninitial_disk_allocation_ratio = 2\n',
    );
    expect(describeReading(reading)).toMatchObject({
      ramAllocationRatio: 1.5,
      initialDiskAllocationRatio: 2,
    });
  });

  it("is described with Nova's defaults", () => {
    const reading = readText('[DEFAULT]\nreserved_huge_pages = node:1,size:1GB,count:2\n');
    expect(describeReading(reading)).toStrictEqual({
      format: 'nova.conf',
      dedicated: null,
      shared: null,
      vcpuPinSet: null,
      cpuAllocationRatio: null,
      reservedHostMemoryMb: 512,
      reservedPages: { 1: { 1048576: 2 } },
    });
  });

  it.each([
    '[compute]\ncpu_shared_set = 0-3\n',
    '    [compute]\n    cpu_shared_set = 0-3\n',
    'cpu_shared_set=0-3\n',
  ])('accepts the excerpt %j', (text) => {
    expect(describeReading(readText(text))).toMatchObject({ shared: '0-3' });
  });

  it.each([
    ['[DEFAULT]\ncpu_shared_set = 0\n', 'it reads only cpu_shared_set under [compute]'],
    ['[compute]\nCPU_SHARED_SET = 0\n', 'Nova ignores line 2'],
    ['[compute]\nother = 1\n  cpu_shared_set = 0\n', 'because it is indented'],
  ])('says that Nova ignores the option in %j', (text, note) => {
    const { options, notes } = readNovaConf(text);
    expect(options).toEqual({});
    expect(notes).toEqual([expect.stringContaining(note)]);
  });

  it('warns where the last value may be cut short', () => {
    expect(readNovaConf('[compute]\ncpu_shared_set = 0-1').notes[0]).toContain('is complete');
  });

  it.each([
    ['cpu_dedicated_set=3-2', 'line 2: cpu_dedicated_set: The range "3-2" runs backwards'],
    [
      'cpu_dedicated_set=0-3\ncpu_shared_set=3-4',
      'line 3: cpu_shared_set overlaps cpu_dedicated_set (line 2) on CPUs 3',
    ],
    ['cpu_shared_set=0,^0', 'leaves no CPU'],
    ['cpu_shared_set=', 'line 2: cpu_shared_set: The file ends before the value'],
    ['cpu_shared_set=0 # host', 'line 2: cpu_shared_set: Nova takes a comment'],
    ['cpu_priority_mix_enable=maybe', 'is not true or false'],
    ['[DEFAULT]\ncpu_allocation_ratio=1,5', 'line 3: cpu_allocation_ratio: "1,5" is not a number'],
    ['[DEFAULT]\nreserved_host_memory_mb=4G', 'is not a whole number'],
    ['[DEFAULT]\nreserved_huge_pages=node:0,size:2M,count:1', 'is not of the form'],
    ['[libv', 'line 2: A section needs'],
  ])('refuses %j', (lines, message) => {
    expect(refusalOf(() => readText(`[compute]\n${lines}`)).message).toContain(message);
  });

  it("does not take another service's file for a nova.conf", () => {
    const text = '[DEFAULT]\ncore_plugin = ml2\n';
    expect(refusalOf(() => readText(text)).message).toContain('marks it as a nova.conf');
  });

  it('never repeats the value of another option', () => {
    const reading = readText('[compute]\npassword = hunter2\n');
    const refusals = ['hunter2', '[hunter2', 'cpu_shared_set = 0\n password = hunter2'].map(
      (lines) => refusalOf(() => readText(`[compute]\n${lines}\n`)).message,
    );
    expect(JSON.stringify([reading, refusals])).not.toContain('hunter2');
  });
});

it("reads the scheduler's old spellings, which the new ones outrank", () => {
  const old =
    '[DEFAULT]\nscheduler_default_filters=NumInstancesFilter\nmax_instances_per_host=30\n';
  const { conf } = readText(old);
  expect(conf.options).toEqual({ enabledFilters: 'NumInstancesFilter', maxInstances: 30 });
  expect(conf.notes).toEqual(Array(2).fill(expect.stringContaining('depends on the release')));
  const both = readText(`[filter_scheduler]\nmax_instances_per_host=9\n${old}`);
  expect(both.conf.options.maxInstances).toBe(9);
});

it('puts in the value of another option, but never one that could be a secret', () => {
  const read = (text) => readNovaConf(`[DEFAULT]\n${text}`).options;
  expect(
    read('cpu_allocation_ratio = 2\nram_allocation_ratio = $cpu_allocation_ratio').ramRatio,
  ).toBe(2);
  const secret = () => read('password = hush\nram_allocation_ratio = $password');
  expect(secret).toThrow('It takes its value from $password');
  expect(secret).not.toThrow('hush');
});

it('takes an empty list of filters for none', () => {
  expect(readNovaConf('[filter_scheduler]\nenabled_filters =\n').options.enabledFilters).toBe('');
});

it('reads an alias that is given twice as either device', () => {
  const alias = (id, more = '') =>
    `alias = {"name": "gpu", "vendor_id": "10de", "product_id": "${id}"${more}}`;
  expect(readNovaConf(`[pci]\n${alias('20f1')}\n${alias('2330')}`).pciAliases).toEqual({
    gpu: {
      numaPolicy: 'legacy',
      specs: ['20f1', '2330'].map((product_id) => ({ vendor_id: '10de', product_id })),
    },
  });
  const clash = `[pci]\n${alias('20f1')}\n${alias('2330', ', "numa_policy": "required"')}`;
  expect(() => readNovaConf(clash)).toThrow('two NUMA policies');
});
