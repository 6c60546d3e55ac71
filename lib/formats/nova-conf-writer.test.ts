import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatCpuSet } from '@/lib/model/cpu-set';
import { hostSchema } from '@/lib/model/host';
import { pagePools } from '@/lib/model/layout';
import { capabilities, readText, SEEDED, TWO_CELLS } from '@/test/host-files';
import { applyHostFiles } from './host-files';
import { writeCpuSplit, writeNovaConf } from './nova-conf-writer';

const ratios = fc.double({ min: 1e-7, max: 1000, noNaN: true });

const hosts = fc
  .record({
    roles: fc.array(fc.constantFrom('dedicated', 'shared', 'host'), { maxLength: 8 }),
    reservedPages: fc.nat(64),
    priorityMix: fc.boolean(),
    cpuRatio: ratios,
    ramRatio: ratios,
    diskRatio: ratios,
    unitsPerCore: ratios,
    reservedMemoryMiB: fc.nat(4096),
    reservedDiskGiB: fc.nat(100),
  })
  .map(({ roles, reservedPages, ...settings }) => {
    const cpusFor = (role: string) => [...roles.keys()].filter((cpu) => roles[cpu] === role);
    const pages = pagePools(8192, [{ sizeKiB: 2048, total: 64 }]).map((pool) => ({
      ...pool,
      reserved: reservedPages,
    }));
    return hostSchema.parse({
      ...settings,
      name: 'cmp-01',
      cells: TWO_CELLS.map((cell) => ({ ...cell, pages })),
      dedicatedSet: formatCpuSet(cpusFor('dedicated')),
      sharedSet: formatCpuSet(cpusFor('shared')),
      reservedCpus: Math.min(1, cpusFor('shared').length),
    });
  });

it('writes a nova.conf that reads back to the same host', () => {
  const property = fc.property(hosts, (host) => {
    const readings = [capabilities(host.cells), writeNovaConf(host)].map((text) => readText(text));
    const reread = applyHostFiles({ name: host.name, existing: null, readings, memoryMiB: null });
    expect(reread.host).toEqual({
      ...host,
      measured: expect.arrayContaining(['layout', 'memory']),
      fixedRatios: ['cpuRatio', 'ramRatio'],
    });
  });
  fc.assert(property, SEEDED);
});

it('writes a CPU split, with the mix switch only where it is given', () => {
  const split = { dedicatedSet: '0-11', sharedSet: '12-13', cpuRatio: 8 };
  const text =
    '[DEFAULT]\ncpu_allocation_ratio = 8\n\n[compute]\ncpu_dedicated_set = 0-11\ncpu_shared_set = 12-13\n';
  expect(writeCpuSplit(split)).toBe(text);
  expect(writeCpuSplit({ ...split, priorityMix: true })).toBe(
    `${text}cpu_priority_mix_enable = true\n`,
  );
});
