import { describe, expect, it } from 'vitest';
import { cluster, flavor, GIB, host, start } from '@/test/builders';
import { checkedPlan, movesOf } from '@/test/planner/planning';

const waysOf = ({ steps }) =>
  steps.map(({ cold, to }) => `${cold ? 'cold' : 'live'} to ${to.host}`);
const DRAIN = { kind: 'drain', hosts: ['a'] };
const cpuOf = (vendor, model, flags) => ({ cpu: { vendor, model, flags } });
const ICELAKE = cpuOf('Intel', 'Icelake-Server');

/** VM v runs on a. Host b is empty, so it would be the first choice, and c is not. */
function threeHosts([a, b, c], vmFlavor = flavor(2, 2), { options, ...parts } = {}) {
  const state = cluster([host('a', a), host('b', b), host('c', c)], parts);
  start(state, vmFlavor, { id: 'v', on: 'a', ...options });
  start(state, flavor(4, 16), { on: 'c' });
  return state;
}

describe('a live move', () => {
  it.each([
    ['an older hypervisor', { hypervisorVersion: 9_000_000 }, { hypervisorVersion: 8_002_000 }],
    ["another vendor's CPU", ICELAKE, cpuOf('AMD', 'EPYC-Milan')],
    ['an older CPU', ICELAKE, cpuOf('Intel', 'Broadwell')],
    ['a CPU that lacks a flag', cpuOf('Intel', 'X', 'avx avx2'), cpuOf('Intel', 'X', 'avx')],
    ['another cell', { novaCell: 'cell1' }, { novaCell: 'cell2' }],
  ])('does not go to %s', async (_, usual, odd) => {
    const plan = await checkedPlan(threeHosts([usual, odd, usual]), DRAIN);
    expect([plan.verdict, movesOf(plan)]).toEqual(['optimal', ['v: a > c']]);
    expect((await checkedPlan(threeHosts([usual, odd, odd]), DRAIN)).verdict).toBe('impossible');
  });

  it('goes to an older CPU under a custom model that both have', async () => {
    const custom = (cpu) => ({ ...cpu, guestCpuModel: 'Broadwell' });
    const older = custom(cpuOf('Intel', 'Broadwell'));
    const { steps } = await checkedPlan(threeHosts([custom(ICELAKE), older, older]), DRAIN);
    expect([waysOf({ steps }), steps[0].unchecked]).toEqual([['live to b'], undefined]);
  });

  it('is planned, and marked as unchecked, where nobody stated the CPU models', async () => {
    const { verdict, steps } = await checkedPlan(threeHosts([ICELAKE, {}, {}]), DRAIN);
    expect([verdict, steps[0].unchecked]).toEqual(['optimal', ['cpu-model']]);
  });

  it('keeps the size of its pages', async () => {
    const pages = (sizeKiB) => ({ hugePages: [{ sizeKiB, total: (8 * GIB * 1024) / sizeKiB }] });
    const [large, small] = [pages(1024 ** 2), pages(2048)];
    const state = threeHosts([large, small, large], flavor(2, 2, { 'hw:mem_page_size': 'large' }));
    expect(movesOf(await checkedPlan(state, DRAIN))).toEqual(['v: a > c']);
  });

  it.each([{ 'resources:CUSTOM_WINDOWS_LICENCE': '1' }, { 'resources:VGPU': '1' }])(
    'takes %j along',
    async (specs) => {
      const facts = { resources: { CUSTOM_WINDOWS_LICENCE: 4, VGPU: 4 } };
      const state = threeHosts([facts, facts, facts], flavor(2, 2, specs));
      expect(waysOf(await checkedPlan(state, DRAIN))).toEqual(['live to b']);
    },
  );
});

describe('with consent to cold moves', () => {
  const COLD = { allowCold: true };
  const able = {
    traits: ['COMPUTE_SECURITY_TPM_2_0', 'HW_CPU_X86_AMD_SEV', 'COMPUTE_ACCELERATORS'],
    resources: { MEM_ENCRYPTION_CONTEXT: 4 },
  };

  it.each([
    ['vtpm', flavor(2, 2, { 'hw:tpm_version': '2.0' }), {}],
    ['vtpm', flavor(2, 2), { imageProperties: { hw_tpm_version: '2.0' } }],
    ['encrypted-memory', flavor(2, 2, { 'hw:mem_encryption': 'true' }), {}],
  ])('a VM that is blocked as %s moves cold', async (why, vmFlavor, options) => {
    const state = threeHosts([able, able, able], vmFlavor, { options });
    expect((await checkedPlan(state, DRAIN)).blockers).toEqual([{ vmId: 'v', host: 'a', why }]);
    expect((await checkedPlan(state, DRAIN, COLD)).steps).toMatchObject([{ cold: true }]);
  });

  it('a VM with an accelerator still stays', async () => {
    const state = threeHosts([able, able, able], flavor(2, 2, { 'accel:device_profile': 'fpga' }));
    expect((await checkedPlan(state, DRAIN, COLD)).blockers).toMatchObject([
      { why: 'accelerator' },
    ]);
  });

  it('a VM restarts on another CPU, but only where it cannot move live', async () => {
    const amd = cpuOf('AMD', 'EPYC-Milan');
    const waysWith = async (c) =>
      waysOf(await checkedPlan(threeHosts([ICELAKE, amd, c]), DRAIN, COLD));
    expect(await waysWith(ICELAKE)).toEqual(['live to c']);
    expect(await waysWith(amd)).toEqual(['cold to b']);
  });

  it('a VM still stays in its cell', async () => {
    const state = threeHosts([{ novaCell: 'one' }, { novaCell: 'two' }, { novaCell: 'two' }]);
    expect((await checkedPlan(state, DRAIN, COLD)).verdict).toBe('impossible');
  });
});

it.each([
  ['openstack', 'impossible'],
  ['ovirt', 'optimal'],
])('on %s, draining the only member of an affinity group is %s', async (platform, verdict) => {
  const groups = [{ name: 'together', policy: 'affinity' }];
  const parts = { groups, settings: { platform }, options: { group: 'together' } };
  expect((await checkedPlan(threeHosts([], flavor(2), parts), DRAIN)).verdict).toBe(verdict);
});

it.each([
  [1, 'optimal'],
  [2, 'impossible'],
  [null, 'none-found'],
])('16,000 shares and hosts on cgroup %s make a drain %s', async (cgroupVersion, verdict) => {
  const hosts = [{ cgroupVersion: 1 }, { cgroupVersion }, { cgroupVersion }];
  const state = threeHosts(hosts, flavor(2, 2, { 'quota:cpu_shares': '16000' }));
  expect((await checkedPlan(state, DRAIN)).verdict).toBe(verdict);
});
