import { cached, canonicalJson } from '@/lib/model/collections';
import type { Host } from '@/lib/model/host';
import { priorityIn } from '@/lib/model/priority';
import { requirementsOf } from '@/lib/model/requirements';
import type { Priority, Vm } from '@/lib/model/vm';
import { whyCold } from './cold';
import type { ClusterState } from './state/cluster-state';

/** All that eligibility rules and the amounts of additive ones may know of a VM. Equal keys are one object. */
export interface AlikeKey {
  requirements: string;
  arrival: 'move' | 'start' | 'highly-available-start';
  /** What rules about a move read of it and its host. Null for a start. */
  source: string | null;
  /** Its image's properties, for the rules that read more of them than `requirements` holds. */
  image: string | null;
  /** While room is held: its requirements, and what tells whether a hold is for it. */
  holder: string | null;
  priority: Priority | null;
  /** Null for any project that no aggregate names. */
  project: string | null;
  zone: string | null;
  presumedZone: string | undefined;
  hostAffinity: string | null;
  /** For a domain that some host cannot have for its disks: what they are, and where. */
  disks: string | null;
}

/** A trie, with one level for each part of the key. */
interface Node {
  children: Map<unknown, Node>;
  key?: AlikeKey;
}

const newNode = (): Node => ({ children: new Map() });

/** VMs with the same key are alike: their groups aside, the same hosts would take them. */
export function alikeLookup(state: ClusterState): (vm: Vm) => AlikeKey {
  const named = projectsInAggregates(state);
  const readsImages = state.policy.filters.some((id) => id.startsWith('image-'));
  const root = newNode();
  return (vm) => {
    const start = vm.highlyAvailable ? 'highly-available-start' : 'start';
    const held = state.heldPlacement(vm);
    const requirements = requirementsOf(vm).key;
    const key: AlikeKey = {
      arrival: held ? 'move' : start,
      source: held
        ? sourceKeyOf(vm, state.host(held.host).spec, whyCold(state, vm) === null)
        : originKeyOf(vm),
      image:
        vm.imageProperties && readsImages
          ? canonicalJson([vm.imageProperties, vm.bootsFromVolume])
          : null,
      holder: state.has.holds
        ? JSON.stringify([
            requirements,
            vm.group,
            held || vm.isExpected ? null : vm.project,
            vm.comesFrom?.vmId,
          ])
        : null,
      priority: priorityIn(state.settings, vm),
      // A count of slots names no project, and may use the hosts of any.
      project: vm.project === '' || named.has(vm.project) ? vm.project : null,
      zone: vm.zone,
      presumedZone: vm.zone !== null || vm.mayLeaveZone ? undefined : vm.presumedZone,
      hostAffinity: vm.hostAffinity && JSON.stringify(vm.hostAffinity),
      disks: disksKeyOf(state, vm),
      // Last, since it has the most values, which keeps the trie small.
      requirements,
    };
    let node = root;
    for (const part of Object.values(key)) node = cached(node.children, part, newNode);
    node.key ??= key;
    return node.key;
  };
}

function disksKeyOf(state: ClusterState, vm: Vm): string | null {
  const { disks, domain, placement, mayCopyDisks } = vm;
  if (!disks || (!disks.isTiedWhenOff && disks.barred.length === 0)) return null;
  return JSON.stringify([disks, domain?.hosts, placement?.host, mayCopyDisks, whyCold(state, vm)]);
}

function originKeyOf({ comesFrom }: Vm): string | null {
  return comesFrom ? JSON.stringify([comesFrom.host, Boolean(comesFrom.flavor)]) : null;
}

const sourceTexts = new WeakMap<Host, string>();

/** All that the rules in `filters/moves.ts` read of a VM and its host. */
function sourceKeyOf(vm: Vm, source: Host, isLive: boolean): string {
  const ofHost = cached(sourceTexts, source, () => {
    const { cpu, guestCpuModel, hypervisorVersion, novaCell, refusedMoves, name } = source;
    return JSON.stringify([cpu, guestCpuModel, hypervisorVersion, novaCell, refusedMoves && name]);
  });
  const wasRefused = source.refusedMoves?.some(({ vmId }) => vmId === vm.id);
  const pageSizeKiB = vm.placement?.cells[0]?.pageSizeKiB;
  if (isLive && !wasRefused && !vm.guestCpuModel && !pageSizeKiB) return ofHost;
  return ofHost + JSON.stringify([isLive, wasRefused && vm.id, vm.guestCpuModel, pageSizeKiB]);
}

/** Some rules split a value at its commas, and some take it whole. */
function projectsInAggregates({ catalog }: ClusterState): Set<string> {
  const values = catalog.aggregates.flatMap(({ metadata }) => Object.values(metadata));
  const parts = values.flatMap((value) => value.split(',').map((part) => part.trim()));
  const named = new Set([...values, ...parts]);
  for (const { name, cloudId } of catalog.projects) {
    if (cloudId !== undefined && named.has(cloudId)) named.add(name);
  }
  return named;
}
