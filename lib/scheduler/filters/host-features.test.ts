import { describe, expect, it } from 'vitest';
import { doubtAbout } from '@/lib/capacity/doubt';
import { fitReport } from '@/lib/capacity/fit-report';
import { describeFit } from '@/lib/capacity/fit-words';
import { countSlots } from '@/lib/capacity/slot-counter';
import {
  cluster,
  fill,
  flavor,
  host,
  pinned,
  pinnedHost,
  policy,
  request,
  start,
  vm,
} from '@/test/builders';
import { checkCreatable } from '../request';
import { findDisplacement } from '../spot';

const slotsOf = (state, ofFlavor, options) => countSlots(state, vm('like', ofFlavor, options));
const plain = (rest) => host('a', { cpus: 16, cpuRatio: 1, ...rest });

it.each([
  [{ 'hw:tpm_version': '2.0' }, { traits: ['COMPUTE_SECURITY_TPM_2_0'] }],
  [{ 'os:secure_boot': 'required' }, { traits: ['COMPUTE_SECURITY_UEFI_SECURE_BOOT'] }],
  [{ 'hw:virtio_packed_ring': 'true' }, { traits: ['COMPUTE_NET_VIRTIO_PACKED'] }],
  [{ 'hw:pmem': '4GB' }, { resources: { CUSTOM_PMEM_NAMESPACE_4GB: 16 } }],
  [
    { 'hw:mem_encryption': 'true' },
    { traits: ['HW_CPU_X86_AMD_SEV'], resources: { MEM_ENCRYPTION_CONTEXT: 16 } },
  ],
])('%j needs a host with %j', (specs, facts) => {
  const slotsOn = (spec) => slotsOf(cluster([spec]), flavor(1, 1, specs));
  expect([slotsOn(plain()), slotsOn(plain(facts))]).toEqual([0, 16]);
});

it("asks for the TPM's model from Nova 31 on", () => {
  const hosts = [plain({ traits: ['COMPUTE_SECURITY_TPM_2_0'] })];
  const slotsIn = (novaRelease) =>
    slotsOf(
      cluster(hosts, { settings: { novaRelease } }),
      flavor(1, 1, { 'hw:tpm_version': '2.0' }),
    );
  expect([slotsIn(30), slotsIn(31)]).toEqual([16, 0]);
});

it('matches capabilities: where the host states them, and promises nothing elsewhere', () => {
  const wanted = flavor(1, 1, { 'capabilities:cpu_info:vendor': 'AMD' });
  const answerOn = (cpu) => {
    const state = cluster([plain({ cpu })], { settings: { policyAssumed: true } });
    return describeFit(fitReport(state, vm('new', wanted)));
  };
  expect(answerOn({ vendor: 'AMD', model: 'EPYC' })).toBe('s1.1 fits on a.');
  expect(answerOn({ vendor: 'Intel', model: 'Haswell' })).toContain('does not fit');
  expect(answerOn(undefined)).toBe('s1.1 may fit on a.');
});

it('takes an unscoped key for no demand while the policy is only assumed', () => {
  const state = cluster([plain()], { settings: { policyAssumed: true } });
  expect(slotsOf(state, flavor(1, 1, { group_policy: 'none' }))).toBe(16);
  expect(slotsOf(state, flavor(1, 1, { 'aggregate_instance_extra_specs:ssd': 'true' }))).toBe(0);
});

it("puts a host without an aggregate into the cloud's own default zone", () => {
  const state = cluster([plain()], { settings: { defaultZone: 'az1' } });
  expect(['az1', 'nova'].map((zone) => slotsOf(state, flavor(1), { zone }))).toEqual([16, 0]);
});

describe('a host without a dedicated set', () => {
  it('pins on its shared CPUs, and charges them', () => {
    const state = cluster([plain()]);
    expect(start(state, pinned(12)).placement.cells[0].pins).toHaveLength(12);
    expect(fill(state, flavor(1))).toHaveLength(4);
  });

  it.each([
    [{ sharedSet: '4-15', isPinSet: true }, {}, 3],
    [{ sharedSet: '4-15' }, {}, 0],
    [{}, { pinsOnlyOnDedicated: true }, 0],
  ])('with %j under %j has %i slots', (sets, settings, slots) => {
    expect(slotsOf(cluster([plain({ nodes: 2, cpus: 8, ...sets })], { settings }), pinned(4))).toBe(
      slots,
    );
  });
});

describe('an image', () => {
  const hosts = [host('one'), host('two', { nodes: 2, traits: ['HW_CPU_X86_AVX2'] })];
  const hostsFor = (imageProperties, parts) =>
    new Set(
      fill(cluster(hosts, parts), flavor(2, 2), { imageProperties }).map(
        ({ placement }) => placement.host,
      ),
    );

  it.each([{ hw_numa_nodes: '2' }, { 'trait:HW_CPU_X86_AVX2': 'required' }])(
    'with %j narrows the hosts of a plain flavor',
    (properties) => {
      expect(hostsFor(properties)).toEqual(new Set(['two']));
    },
  );

  it('asks for its device models only under the prefilter', () => {
    const properties = { hw_disk_bus: 'scsi' };
    expect(hostsFor(properties).size).toBe(2);
    expect(hostsFor(properties, { policy: policy(['image-devices']) }).size).toBe(0);
  });

  it.each([
    [{}, { hw_mem_page_size: '1GB' }],
    [{ 'hw:cpu_policy': 'shared' }, { hw_cpu_policy: 'dedicated' }],
    [{ 'hw:numa_nodes': '1' }, { hw_numa_nodes: '2' }],
  ])('is refused, as by Nova, for a flavor with %j if it has %j', (specs, imageProperties) => {
    const wanted = vm('new', flavor(2, 2, specs), { imageProperties });
    expect(() => checkCreatable(cluster(hosts), wanted)).toThrow('Nova refuses an image with');
  });
});

it('never evicts a spot VM with a TPM, which Nova cannot shelve', () => {
  const victimsFor = (specs) => {
    const state = cluster([plain({ traits: ['COMPUTE_SECURITY_TPM_2_0'] })]);
    start(state, flavor(16, 1, specs, { class: 'spot' }));
    return findDisplacement(state, request(state, flavor(16))) !== null;
  };
  expect([victimsFor({}), victimsFor({ 'hw:tpm_version': '2.0' })]).toEqual([true, false]);
});

it('gives pinned CPUs a quota of their own under unified limits', () => {
  const projects = [{ name: 'default', quota: { vcpus: 2, dedicatedCpus: 4 } }];
  const state = cluster([plain({ dedicatedSet: '0-7', sharedSet: '8-15' })], { projects });
  expect([fill(state, pinned(1)).length, fill(state, flavor(1)).length]).toEqual([4, 2]);
});

it.each([
  ['a newer hypervisor', { hypervisorVersion: 8_000_000 }, { hypervisorVersion: 9_000_000 }],
  ['no failed builds', { failedBuilds: 1 }, { failedBuilds: 0 }],
  ['no PCI devices', { pciPools: [{ name: 'gpu', total: 1, tags: {} }] }, { pciPools: [] }],
])('Nova prefers a host with %s', (_, worse, better) => {
  expect(start(cluster([host('a', worse), host('b', better)]), flavor(1)).placement.host).toBe('b');
});

it('is in doubt about a host on which Nova counts more, but only if the VM fits what we count', () => {
  const state = cluster([pinnedHost('a', { nodes: 2, cpus: 4, assumed: ['node-use'] })]);
  const isInDoubt = (vcpus) => doubtAbout(state, request(state, pinned(vcpus)))(state.host('a'));
  expect([isInDoubt(4), isInDoubt(5)]).toEqual([true, false]);
});
