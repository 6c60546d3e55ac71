import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatCpuSet } from '@/lib/model/cpu-set';
import { writeDomainXml } from '../domain-xml';
import { readText, refusalOf, SEEDED } from '../test-files';

const cpuSet = fc.array(fc.nat(511), { minLength: 1, maxLength: 4 }).map(formatCpuSet);

it('reads back the pins, nodes, pages and priority that were written', () => {
  const written = fc.record({
    pins: fc.array(cpuSet, { minLength: 1, maxLength: 8 }),
    emulatorPin: fc.option(cpuSet),
    hostCell: fc.nat(7),
    hugePageKiB: fc.constantFrom(null, 2048, 1_048_576),
    priority: fc.constantFrom(null, 'high', 'low'),
  });
  const property = fc.property(
    written,
    ({ pins, emulatorPin, hostCell, hugePageKiB, priority }) => {
      const xml = writeDomainXml({
        ...{
          name: 'vm',
          vcpus: pins.length,
          memoryMiB: 1024,
          priority,
          emulatorPin,
          diskLimits: {},
        },
        ...{
          cpuSet: null,
          shares: null,
          cpuPeriod: null,
          cpuQuota: null,
          memorySoftLimitMiB: null,
        },
        vcpuPins: pins.map((set, vcpu) => ({ vcpu, cpuSet: set })),
        cells: [{ vcpus: '0', memoryMiB: 1024, hostCell, hugePageKiB }],
      });
      expect(readText(xml).domain).toEqual({
        uuid: null,
        name: 'vm',
        vcpus: pins.length,
        vcpuPins: { ...pins },
        emulatorPin,
        memoryNodes: { 0: `${hostCell}` },
        hugePages: hugePageKiB ? [{ sizeKiB: hugePageKiB, guestCells: '0' }] : [],
        priority,
      });
    },
  );
  fc.assert(property, SEEDED);
});

it('refuses a vCPU that is pinned twice', () => {
  const pin = "<vcpupin vcpu='0' cpuset='1'/>";
  const xml = `<domain><name>a</name><vcpu>1</vcpu><cputune>${pin}${pin}</cputune></domain>`;
  expect(refusalOf(() => readText(xml)).message).toContain('vcpu 0 is given a cpuset twice');
});
