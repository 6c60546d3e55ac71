import { range } from './collections';
import type { Flavor } from './flavor';
import { type PlacementSpecs, SMT_TRAIT } from './placement-specs';
import { readChoice, readFlag, readMask, specError } from './spec-reader';

const CPU_POLICIES = ['shared', 'dedicated', 'mixed'] as const;
const THREAD_POLICIES = ['prefer', 'isolate', 'require'] as const;
const EMULATOR_POLICIES = ['share', 'isolate'] as const;

type CpuPolicy = (typeof CPU_POLICIES)[number];
export type ThreadPolicy = (typeof THREAD_POLICIES)[number];
type EmulatorPolicy = (typeof EMULATOR_POLICIES)[number];

export interface CpuRules {
  cpuPolicy: CpuPolicy;
  threadPolicy: ThreadPolicy;
  emulatorPolicy: EmulatorPolicy | null;
  pinnedVcpus: number[];
}

const POLICY = 'hw:cpu_policy';
const THREADS = 'hw:cpu_thread_policy';
const EMULATOR = 'hw:emulator_threads_policy';
const DEDICATED_MASK = 'hw:cpu_dedicated_mask';
const REALTIME = 'hw:cpu_realtime';
const REALTIME_MASK = 'hw:cpu_realtime_mask';

/** Reads how a flavor's vCPUs are pinned, and refuses what Nova's `numa_get_constraints` refuses. */
export function readCpuRules(flavor: Flavor, specs: PlacementSpecs): CpuRules {
  const emulatorPolicy = readChoice(flavor, EMULATOR, EMULATOR_POLICIES) ?? null;
  const cpuPolicy = readCpuPolicy(flavor, specs, emulatorPolicy);
  const threadPolicy = readThreadPolicy(flavor, specs);
  const realtimeVcpus = readRealtimeVcpus(flavor, emulatorPolicy);

  if (cpuPolicy === 'shared') {
    const needsPinning = `needs ${POLICY}=dedicated or mixed.`;
    if (threadPolicy) throw specError(THREADS, `a thread policy ${needsPinning}`);
    if (emulatorPolicy === 'isolate') throw specError(EMULATOR, `isolate ${needsPinning}`);
    if (realtimeVcpus) throw specError(REALTIME, `real time ${needsPinning}`);
  }
  return {
    cpuPolicy,
    threadPolicy: threadPolicy ?? 'prefer',
    emulatorPolicy,
    pinnedVcpus: readPinnedVcpus(flavor, cpuPolicy, realtimeVcpus),
  };
}

function readCpuPolicy(
  flavor: Flavor,
  { resources }: PlacementSpecs,
  emulatorPolicy: EmulatorPolicy | null,
): CpuPolicy {
  const stated = readChoice(flavor, POLICY, CPU_POLICIES);
  const pcpus = resources.get('PCPU');
  const vcpus = resources.get('VCPU');
  if (stated && (pcpus || vcpus)) {
    throw specError(POLICY, 'use either this or resources:PCPU and resources:VCPU, not both.');
  }
  if (!pcpus) return stated ?? 'shared';
  if (vcpus) throw specError('resources:PCPU', 'use either this or resources:VCPU, not both.');
  const expected = flavor.vcpus + (emulatorPolicy === 'isolate' ? 1 : 0);
  if (pcpus !== expected)
    throw specError('resources:PCPU', `this flavor needs exactly ${expected}.`);
  return 'dedicated';
}

function readThreadPolicy(flavor: Flavor, { traits }: PlacementSpecs): ThreadPolicy | undefined {
  const stated = readChoice(flavor, THREADS, THREAD_POLICIES);
  const smt = traits.get(SMT_TRAIT);
  if (!smt) return stated;
  if (stated) throw specError(THREADS, `use either this or trait:${SMT_TRAIT}, not both.`);
  return smt === 'required' ? 'require' : 'isolate';
}

function readRealtimeVcpus(
  flavor: Flavor,
  emulatorPolicy: EmulatorPolicy | null,
): number[] | undefined {
  if (!readFlag(flavor, REALTIME)) return undefined;
  const vcpus = readMask(flavor, REALTIME_MASK) ?? range(0, flavor.vcpus);
  if (vcpus.length === 0) throw specError(REALTIME_MASK, 'the mask leaves no real-time vCPU.');
  if (vcpus.length === flavor.vcpus && !emulatorPolicy) {
    throw specError(REALTIME_MASK, `leave one vCPU out of the mask, or set ${EMULATOR}.`);
  }
  return vcpus;
}

function readPinnedVcpus(
  flavor: Flavor,
  cpuPolicy: CpuPolicy,
  realtimeVcpus: number[] | undefined,
): number[] {
  const mask = readMask(flavor, DEDICATED_MASK);
  if (cpuPolicy !== 'mixed') {
    if (mask) throw specError(DEDICATED_MASK, `a mask needs ${POLICY}=mixed.`);
    return cpuPolicy === 'dedicated' ? range(0, flavor.vcpus) : [];
  }
  if (mask && (mask.length === 0 || mask.length === flavor.vcpus)) {
    throw specError(DEDICATED_MASK, 'a mixed flavor needs both pinned and shared vCPUs.');
  }
  const pinned = mask ?? realtimeVcpus;
  if (!pinned || (mask && realtimeVcpus)) {
    throw specError(POLICY, `mixed needs exactly one of ${DEDICATED_MASK} and ${REALTIME_MASK}.`);
  }
  return pinned;
}
