import type { ClusterSettings, Group, Policy, Project, UsageSample } from '@/lib/model/cluster';
import { addCount, byName } from '@/lib/model/collections';
import { notFound } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { type PlatformFacts, platformOf } from '@/lib/model/platforms';
import { requirementsOf } from '@/lib/model/requirements';
import type { Snapshot } from '@/lib/model/snapshot';
import { type Placement, sizedAt, type Vm } from '@/lib/model/vm';
import { vmStatus } from '@/lib/model/vm-status';
import { withCatalogRules } from '../catalog-rules';
import { pciDemandOf } from '../devices/pci';
import { milliUnitsPerVcpu } from '../entitlement';
import { DEFAULT_POLICY } from '../presets';
import { profileLookup } from './aggregate-profile';
import { layoutLookup } from './cpu-layout';
import { loadLookup } from './host-load';
import { HostState, keyOf } from './host-state';

/** What the VMs that hold room add up to. A VM in mid-migration counts once. */
export interface Consumption {
  vms: number;
  vcpus: number;
  /** Those of `vcpus` that are pinned. */
  pinnedVcpus: number;
  /** Those, and isolated emulator threads. */
  dedicatedCpus: number;
  memoryMiB: number;
  milliUnits: number;
  publicIps: number;
}

const NO_HOSTS: ReadonlyMap<string, number> = new Map();

function noConsumption(): Consumption {
  return {
    vms: 0,
    vcpus: 0,
    pinnedVcpus: 0,
    dedicatedCpus: 0,
    memoryMiB: 0,
    milliUnits: 0,
    publicIps: 0,
  };
}

function featuresOf(hosts: HostState[]) {
  const firstVersion = hosts[0]?.spec.hypervisorVersion;
  return {
    dedicatedSet: hosts.some((host) => host.total.dedicatedCpus > 0),
    pinsOnShared: hosts.some((host) => host.pinsOnShared),
    devices: hosts.some((host) => host.devices),
    holds: hosts.some(({ spec }) => spec.holds?.length),
    failedBuilds: hosts.some(({ spec }) => spec.failedBuilds),
    hypervisorVersions: hosts.some(({ spec }) => spec.hypervisorVersion !== firstVersion),
  };
}

/**
 * A cluster indexed for scheduling. VMs change in place through `put` and `remove`, and changes
 * made inside `trial` are undone. Any other change means building a new state.
 */
export class ClusterState {
  readonly settings: ClusterSettings;
  readonly platform: PlatformFacts;
  readonly policy: Policy;
  /** Nobody has stated the scheduler's settings, or chosen a policy. */
  readonly isPolicyAssumed: boolean;
  /** In the snapshot's order, which breaks ties between hosts. */
  readonly hosts: HostState[];
  readonly flavors: ReadonlyMap<string, Flavor>;
  readonly projects: ReadonlyMap<string, Project>;
  readonly groups: ReadonlyMap<string, Group>;
  readonly catalog: Omit<Snapshot, 'vms' | 'usage'>;
  /** Whether the layout and pins of every host are known. */
  readonly isFullyKnown: boolean;
  /** Whether Nova falls back to hosts that have no dedicated set for a pinned guest. */
  readonly mayPinOnShared: boolean;
  /** Whether any host has these, which lets a rule stand down. */
  readonly has: ReturnType<typeof featuresOf>;
  readonly consumed = noConsumption();
  /** Replaced by each change that is no trial, so that what was worked out can be kept until then. */
  stamp: object = {};
  /** The same for a state and for all that are built on it. */
  readonly lineage: object;

  private readonly hostsByName: ReadonlyMap<string, HostState>;
  private readonly aggregateKeys: ReadonlySet<string>;
  private readonly vmsById = new Map<string, Vm>();
  private readonly consumedByProject = new Map<string, Consumption>();
  private readonly membersByGroup = new Map<string, Map<string, number>>();
  private readonly followedFlavors = new WeakMap<Flavor, Flavor>();
  private journal: { id: string; before: Vm | undefined }[] | undefined;
  private openTrials = 0;

  /**
   * With `earlier`, the state starts with a copy of its VMs, several times faster than it could
   * count them anew. `earlier` must have the same settings, and no host that the snapshot lacks.
   */
  constructor({ vms, usage, ...catalog }: Snapshot, earlier?: ClusterState) {
    this.catalog = catalog;
    this.lineage = earlier?.lineage ?? {};
    this.settings = catalog.cluster.settings;
    this.platform = platformOf(catalog.cluster);
    this.policy = catalog.cluster.policy ?? DEFAULT_POLICY;
    this.isPolicyAssumed =
      this.platform.hasScheduler &&
      (this.settings.policyAssumed || catalog.cluster.policy === null);
    const profileOf = profileLookup(catalog.aggregates, this.settings.defaultZone);
    this.mayPinOnShared = this.platform.runsNova && !this.settings.pinsOnlyOnDedicated;
    const layoutsOf = layoutLookup(this.mayPinOnShared);
    this.hosts = catalog.hosts.map((spec) => {
      const was = earlier?.findHost(spec.name);
      if (was?.spec === spec) return was.copy(profileOf(spec.name));
      const host = new HostState(spec, profileOf(spec.name), layoutsOf(spec));
      for (const holding of was?.holdings.values() ?? []) host.hold(holding);
      return host;
    });
    this.isFullyKnown = catalog.hosts.every(
      (host) => host.known === 'all' && !host.assumed?.length,
    );
    this.has = featuresOf(this.hosts);
    this.hostsByName = byName(this.hosts);
    this.aggregateKeys = new Set(
      catalog.aggregates.flatMap(({ metadata }) => Object.keys(metadata)),
    );
    this.flavors = byName(catalog.flavors);
    this.projects = byName(catalog.projects);
    this.groups = byName(catalog.groups);
    if (earlier) this.copyVmsOf(earlier);
    for (const vm of vms) this.put(vm);
    this.setUsage(usage);
  }

  get vms(): ReadonlyMap<string, Vm> {
    return this.vmsById;
  }

  findHost(name: string): HostState | undefined {
    return this.hostsByName.get(name);
  }

  host(name: string): HostState {
    const host = this.findHost(name);
    if (!host) throw notFound(`Host ${name}`);
    return host;
  }

  vm(id: string): Vm {
    const vm = this.vmsById.get(id);
    if (!vm) throw notFound('That VM');
    return vm;
  }

  flavor(name: string): Flavor {
    const flavor = this.flavors.get(name);
    if (!flavor) throw notFound(`Flavor ${name}`);
    return flavor;
  }

  /** Lets a rule stand down when no aggregate gives it anything to do. */
  hasAggregateKey(key: string): boolean {
    return this.aggregateKeys.has(key);
  }

  consumedBy(project: string): Readonly<Consumption> {
    return this.consumedByProject.get(project) ?? noConsumption();
  }

  /** How many members of a group each host holds, claims included. */
  membersOf(group: string): ReadonlyMap<string, number> {
    return this.membersByGroup.get(group) ?? NO_HOSTS;
  }

  /** Where a VM holds room. A stopped VM keeps its room on OpenStack, but not on oVirt. */
  heldPlacement(vm: Vm): Placement | null {
    const holds = vm.state === 'running' || this.platform.stoppedVmsKeepRoom;
    return holds ? vm.placement : null;
  }

  /** Where a VM is, or for one that is still starting, where it is going. Null if it takes no room. */
  roomOf(vm: Vm): Placement | null {
    return this.heldPlacement(vm) ?? vm.claim;
  }

  /** Nova charges a project for a server that is shelved, or that found no host, until it is deleted. */
  keepsQuota({ cloudId }: Vm): boolean {
    return cloudId !== undefined && this.platform.runsNova;
  }

  statusOf(vm: Vm): string {
    const held = this.heldPlacement(vm);
    return vmStatus(vm, held ? this.findHost(held.host)?.spec.status : undefined);
  }

  /** Adds a VM, or replaces the one with its id. Checks nothing: clouds report what they like. */
  put(vm: Vm): void {
    this.replace(vm.id, this.withPresumedZone(this.followingCatalog(vm)));
  }

  remove(id: string): void {
    this.replace(id, undefined);
  }

  /** Runs `work`, which must not be asynchronous, and undoes its changes. Trials may nest. */
  trial<T>(work: () => T): T {
    const outer = this.journal;
    const journal: NonNullable<typeof outer> = [];
    this.journal = journal;
    this.openTrials++;
    try {
      return work();
    } finally {
      this.journal = undefined;
      for (const { id, before } of journal.reverse()) this.replace(id, before);
      this.journal = outer;
      this.openTrials--;
    }
  }

  get usage(): UsageSample[] {
    return this.hosts.flatMap((host) => host.sample ?? []);
  }

  /** Of several samples for a host, the last in the list counts. */
  setUsage(samples: UsageSample[]): void {
    const byHost = new Map(samples.map((sample) => [sample.host, sample]));
    for (const host of this.hosts) host.sample = byHost.get(host.name) ?? null;
    const loadOf = loadLookup(this.hosts);
    for (const host of this.hosts) host.load = loadOf(host);
    this.stamp = {};
  }

  /** One that can be changed, or kept across a pause, while this one moves on. */
  copy(): ClusterState {
    return new ClusterState({ ...this.catalog, vms: [], usage: this.usage }, this);
  }

  toSnapshot(): Snapshot {
    return {
      ...this.catalog,
      vms: [...this.vmsById.values()],
      usage: this.usage,
    };
  }

  private copyVmsOf(earlier: ClusterState): void {
    for (const [id, vm] of earlier.vmsById) this.vmsById.set(id, vm);
    Object.assign(this.consumed, earlier.consumed);
    for (const [project, consumed] of earlier.consumedByProject)
      this.consumedByProject.set(project, { ...consumed });
    for (const [group, members] of earlier.membersByGroup)
      this.membersByGroup.set(group, new Map(members));
    for (const { name, profile, holdings } of this.hosts) {
      if (earlier.findHost(name)?.profile.zone === profile.zone) continue;
      for (const { vm } of [...holdings.values()]) this.put(vm);
    }
    if (earlier.catalog.flavors === this.catalog.flavors) return;
    for (const vm of earlier.vmsById.values()) {
      if (this.followingCatalog(vm) !== vm) this.put(vm);
    }
  }

  private followingCatalog(vm: Vm): Vm {
    const flavor = withCatalogRules(vm.flavor, this.flavors.get(vm.flavor.name));
    if (flavor === vm.flavor) return vm;
    // VMs that shared a copy go on sharing one, since much is remembered for each.
    const shared = this.followedFlavors.get(vm.flavor) ?? flavor;
    this.followedFlavors.set(vm.flavor, shared);
    return { ...vm, flavor: shared };
  }

  /** A presumed zone follows the VM's host, which rules that solvers compile may not look at. */
  private withPresumedZone(vm: Vm): Vm {
    if (vm.presumedZone === undefined || !vm.placement) return vm;
    const presumedZone = this.findHost(vm.placement.host)?.profile.zone ?? vm.presumedZone;
    return presumedZone === vm.presumedZone ? vm : { ...vm, presumedZone };
  }

  private replace(id: string, vm: Vm | undefined): void {
    const before = this.vmsById.get(id);
    this.journal?.push({ id, before });
    if (this.openTrials === 0) this.stamp = {};
    if (before) this.account(before, -1);
    if (vm) {
      this.vmsById.set(id, vm);
      this.account(vm, 1);
    } else {
      this.vmsById.delete(id);
    }
  }

  private account(vm: Vm, sign: 1 | -1): void {
    const placement = this.heldPlacement(vm);
    const holdsRoom = placement !== null || vm.claim !== null;
    if (!holdsRoom && !this.keepsQuota(vm)) return;
    const milliUnits = milliUnitsPerVcpu(vm.flavor, this.settings);
    if (placement) this.accountOnHost(vm, placement, milliUnits, sign);
    if (vm.claim && (vm.claim.host !== placement?.host || vm.claim.flavor)) {
      this.accountOnHost(vm, vm.claim, milliUnits, sign);
    }

    const byProject = this.consumedByProject.get(vm.project) ?? noConsumption();
    this.consumedByProject.set(vm.project, byProject);
    const shape = requirementsOf(vm);
    for (const consumed of holdsRoom ? [this.consumed, byProject] : [byProject]) {
      consumed.vms += sign;
      consumed.vcpus += sign * vm.flavor.vcpus;
      consumed.memoryMiB += sign * vm.flavor.memoryMiB;
      consumed.pinnedVcpus += sign * shape.pinnedVcpus.length;
      consumed.dedicatedCpus += sign * shape.dedicatedCpus;
      if (!holdsRoom) continue;
      consumed.milliUnits += sign * vm.flavor.vcpus * milliUnits;
      if (vm.publicIp) consumed.publicIps += sign;
    }
  }

  private accountOnHost(vm: Vm, placement: Placement, milliUnits: number, sign: 1 | -1): void {
    const host = this.host(placement.host);
    if (this.openTrials === 0) host.stamp = {};
    if (sign < 0) host.release(keyOf(vm, placement));
    else {
      const sized = sizedAt(vm, placement);
      host.hold({
        vm,
        sized,
        placement,
        isClaim: placement === vm.claim,
        milliUnitsPerVcpu:
          sized === vm ? milliUnits : milliUnitsPerVcpu(sized.flavor, this.settings),
        overheadMiB: this.platform.overheadMiB?.(vm.flavor) ?? 0,
        pci: pciDemandOf(requirementsOf(sized), this.settings),
      });
    }

    if (vm.group === null || keyOf(vm, placement) !== vm.id) return;
    const members = this.membersByGroup.get(vm.group) ?? new Map<string, number>();
    this.membersByGroup.set(vm.group, members);
    addCount(members, host.name, sign);
  }
}
