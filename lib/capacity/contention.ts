import { compareNames, groupBy, itemAt, sum } from '@/lib/model/collections';
import { invalid } from '@/lib/model/errors';
import { priorityOf } from '@/lib/model/priority';
import { requirementsOf } from '@/lib/model/requirements';
import { count } from '@/lib/model/words';
import { MILLI } from '@/lib/scheduler/entitlement';
import { DEFAULT_SHARES, SAFE_CGROUP_VERSION, sharesOn } from '@/lib/scheduler/shares';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Holding, HostState } from '@/lib/scheduler/state/host-state';
import { checkBounds } from '../model/numbers';

/** `high` and `pinned` own their CPUs. `normal` and `low` float. */
export const CONTENDER_KINDS = ['high', 'pinned', 'normal', 'low'] as const;
export type ContenderKind = (typeof CONTENDER_KINDS)[number];

/** Some alike VMs. */
export interface Contender {
  name: string;
  kind: ContenderKind;
  vms: number;
  vcpus: number;
  /** Of one VM. */
  shares: number;
  /** The part of a CPU that each vCPU is entitled to. */
  entitlement: number;
}

export interface ContendedHost {
  dedicated: number;
  shared: number;
  mixing: boolean;
  contenders: Contender[];
}

/** How much of its vCPUs each VM wants, in percent. */
export interface Busyness {
  high: number;
  others: number;
}

interface Allotment extends Contender {
  /** In CPUs, for one VM, as are `floor` and `gets`. */
  wants: number;
  floor: number;
  gets: number;
}

export interface Contention {
  /** In the order of the contenders. */
  allotments: Allotment[];
  /** The CPUs that the low-priority VMs may use between them. */
  leftForLow: number;
  /** False where the entitlements add up to more than the shared set, and were scaled down. */
  floorsHold: boolean;
}

/** A model: see "Contention" in docs/capacity.md for what it assumes. */
export function contend(host: ContendedHost, busy: Busyness): Contention {
  checkHost(host, busy);
  const allotments = host.contenders.map((contender): Allotment => {
    const wants = (contender.vcpus * (contender.kind === 'high' ? busy.high : busy.others)) / 100;
    const floor = isPinned(contender) ? wants : contender.vcpus * contender.entitlement;
    return { ...contender, wants, floor: Math.min(wants, floor), gets: wants };
  });
  const pinned = allotments.filter(isPinned);
  const normal = allotments.filter(({ kind }) => kind === 'normal');
  const low = allotments.filter(({ kind }) => kind === 'low');

  const floors = total([...normal, ...low], 'floor');
  const floorsHold = floors <= host.shared + 1e-9;
  if (!floorsHold) for (const each of [...normal, ...low]) each.floor *= host.shared / floors;

  divide(host.shared - total(low, 'floor'), normal);
  const lent = host.mixing ? host.dedicated - total(pinned, 'gets') : 0;
  const leftForLow = Math.max(0, host.shared - total(normal, 'gets') + lent);
  divide(leftForLow, low);
  return { allotments, leftForLow, floorsHold };
}

function isPinned({ kind }: Pick<Contender, 'kind'>): boolean {
  return kind === 'high' || kind === 'pinned';
}

function total(allotments: Allotment[], amount: 'floor' | 'gets'): number {
  return sum(allotments, (each) => each.vms * each[amount]);
}

const HALVINGS = 100;

/** Finds the worth of one share at which the VMs, each between its floor and its want, use `cpus`. */
function divide(cpus: number, allotments: Allotment[]): void {
  const setWorth = (worth: number) => {
    for (const each of allotments)
      each.gets = Math.min(each.wants, Math.max(each.floor, worth * each.shares));
  };
  let enough = 0;
  let tooMuch = Math.max(0, ...allotments.map(({ wants, shares }) => wants / shares));
  for (let halving = 0; halving < HALVINGS; halving++) {
    const worth = (enough + tooMuch) / 2;
    setWorth(worth);
    if (total(allotments, 'gets') <= cpus) enough = worth;
    else tooMuch = worth;
  }
  setWorth(enough);
}

const CPUS = { min: 0, max: 65_536, whole: true };
const PERCENT = { min: 0, max: 100 };

function checkHost({ dedicated, shared, contenders }: ContendedHost, busy: Busyness): void {
  checkBounds(dedicated, 'The dedicated CPUs', 'dedicated', CPUS);
  checkBounds(shared, 'The shared CPUs', 'shared', CPUS);
  checkBounds(busy.high, 'How busy the high-priority VMs are', 'busy', PERCENT);
  checkBounds(busy.others, 'How busy the other VMs are', 'others', PERCENT);
  for (const { name, vms, vcpus, shares, entitlement } of contenders) {
    checkBounds(vms, `The VMs of ${name}`, 'vms', { ...CPUS, min: 1 });
    checkBounds(vcpus, `The vCPUs of ${name}`, 'vms', { ...CPUS, min: 1 });
    checkBounds(shares, `The shares of ${name}`, 'vms', { min: 1, max: 262_144 });
    checkBounds(entitlement, `The entitlement of ${name}`, 'vms', { min: 0, max: 1 });
  }
  const pins = sum(contenders.filter(isPinned), ({ vms, vcpus }) => vms * vcpus);
  if (pins > dedicated) {
    const message = `The pinned VMs need ${count(pins, 'dedicated CPU')}, and the host has ${dedicated}.`;
    throw invalid(message, 'dedicated');
  }
}

/** A real host with its running VMs, as the contention model sees it. */
export function contendedHost(state: ClusterState, host: HostState): ContendedHost {
  const running = [...host.holdings.values()].filter(
    ({ vm, isClaim }) => vm.state === 'running' && !isClaim,
  );
  const alike = groupBy(running, ({ vm }) => `${priorityOf(vm)} ${requirementsOf(vm).key}`);
  return {
    dedicated: host.total.dedicatedCpus,
    shared: host.total.sharedVcpus - host.spec.reservedCpus,
    mixing: host.spec.priorityMix,
    contenders: [...alike.values()]
      .flatMap((holdings) => contendersOf(state, host, holdings))
      .sort((a, b) => compareNames(a.name, b.name)),
  };
}

/** A mixed VM contends twice: with its pinned vCPUs, and with its floating ones. */
function contendersOf(state: ClusterState, host: HostState, holdings: Holding[]): Contender[] {
  const { vm, milliUnitsPerVcpu } = itemAt(holdings, 0);
  const { flavor } = vm;
  const priority = priorityOf(vm);
  const pinnedVcpus = requirementsOf(vm).pinnedVcpus.length;
  const isLow = priority === 'low' && state.settings.priorityEnforced;
  const common = {
    name: flavor.name,
    vms: holdings.length,
    shares:
      sharesOn(state, host, flavor) ??
      DEFAULT_SHARES[host.spec.cgroupVersion ?? SAFE_CGROUP_VERSION],
  };
  const parts: Contender[] = [
    {
      ...common,
      kind: priority === 'high' ? 'high' : 'pinned',
      vcpus: pinnedVcpus,
      entitlement: 0,
    },
    {
      ...common,
      kind: isLow ? 'low' : 'normal',
      vcpus: flavor.vcpus - pinnedVcpus,
      entitlement: Math.min(1, Math.floor(milliUnitsPerVcpu / host.spec.unitsPerCore) / MILLI),
    },
  ];
  return parts.filter(({ vcpus }) => vcpus > 0);
}
