import type { Aggregate } from '@/lib/model/cluster';
import { byName } from '@/lib/model/collections';
import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import type { Host } from '@/lib/model/host';
import type { Gap } from '@/lib/model/import-preview';
import { platformOf } from '@/lib/model/platforms';
import { type Shape, shapeOf } from '@/lib/model/shape';
import type { Snapshot } from '@/lib/model/snapshot';
import type { Vm } from '@/lib/model/vm';
import { checkOneZone, zoneLookup } from '@/lib/model/zone';
import { within } from '../problems';
import type { ReadingOf } from '../reading';
import { buildAggregates, buildFlavors, buildGroups, buildProjects } from './catalog';
import { COMMANDS } from './commands';
import { withDerivedReserve, withImpliedTraits, withKnowledge } from './gaps';
import { gatherHostFacts, type HostFacts } from './host-facts';
import { buildHost } from './hosts';
import { Sources } from './sources';
import { isUnlisted, remainderOf, residentsOf } from './unaccounted-use';
import { buildVms } from './vms';

export interface Inventory {
  /**
   * It has no usage, which is read apart. Its VMs of unknown size take nothing until `chargeHosts`,
   * which needs the CPU sets that host files give.
   */
  snapshot: Snapshot;
  /** The hosts whose ratios and reserves come from Placement. */
  reported: Set<string>;
  /** What the tables state of each host. */
  facts: Map<string, HostFacts>;
  notes: string[];
  gaps: Gap[];
}

/** Adds what the tables list to a cluster, and updates what it already has. */
export function applyTables(before: Snapshot, readings: ReadingOf<'tables'>[]): Inventory {
  const sources = new Sources(readings);
  const { index, bareMetal, facts } = gatherHostFacts(
    sources,
    before.hosts.map(({ name }) => name),
  );
  const { flavors, unbootable } = buildFlavors(sources, before.flavors);
  const { groups, groupOfVm } = buildGroups(sources, before.groups);
  const projects = buildProjects(sources, before.projects);
  const listed = {
    vms: before.vms.filter((vm) => !isUnlisted(vm)),
    flavors: [...flavors, ...unbootable],
    projects,
  };
  const built = buildVms(sources, listed, { index, bareMetal });
  const vms = built.vms.map((vm) => ({ ...vm, group: groupOfVm.get(vm.id) ?? vm.group }));
  const hosts = buildHosts(before, { vms, flavors }, facts, sources.notes);

  const aggregates = buildAggregates(sources, before.aggregates, { index, facts });
  checkOneZone(before.aggregates, aggregates);
  const snapshot = {
    ...before,
    hosts,
    aggregates,
    flavors,
    projects,
    groups,
    vms: withPresumedZones(before, vms, aggregates, built.zoneless),
    usage: [],
  };
  if (sources.hasExports) sources.gaps.push(...missingExports(snapshot, facts));
  const reported = [...facts].flatMap(([name, { isFromPlacement }]) =>
    isFromPlacement ? name : [],
  );
  return {
    snapshot,
    reported: new Set(reported),
    facts,
    notes: sources.notes,
    gaps: sources.gaps,
  };
}

/** For a connected cluster, whose cloud says what it has. Its tables can hold only usage. */
export function keepInventory(before: Snapshot, readings: ReadingOf<'tables'>[]): Inventory {
  const { notes, gaps } = new Sources(readings);
  return { snapshot: { ...before, usage: [] }, reported: new Set(), facts: new Map(), notes, gaps };
}

function buildHosts(
  before: Snapshot,
  { vms, flavors }: Pick<Snapshot, 'vms' | 'flavors'>,
  facts: Map<string, HostFacts>,
  notes: string[],
): Host[] {
  const [residents, earlierResidents] = [residentsOf(vms), residentsOf(before.vms)];
  const mayHaveDedicated =
    flavors.length === 0 || shapesOf(flavors).some((shape) => shape.dedicatedCpus > 0);
  const hosts = byName(before.hosts);
  for (const [name, stated] of facts) {
    const own = residents.get(name) ?? [];
    const built = within(`${stated.place}, for ${name}`, () =>
      buildHost(stated, hosts.get(name), notes),
    );
    const host = withDerivedReserve(built, stated, own);
    // An empty cell clears a host's traits, all but those that its VMs show it to have.
    const isCleared = stated.isTyped && stated.traits?.length === 0;
    hosts.set(name, stated.traits && !isCleared ? host : withImpliedTraits(host, own));
  }
  return Array.from(hosts.values(), (host) => {
    const stated = facts.get(host.name);
    const own = residents.get(host.name) ?? [];
    const earlier = earlierResidents.get(host.name) ?? [];
    const hadStandIns = earlier.some(({ flavor }) => flavor.standIn);
    if (!stated && !hadStandIns) return host;
    // Being named in passing is no news about a host that lacked its VMs.
    const isNews = hadStandIns || stated?.hasListedVms || stated?.memoryMiB !== undefined;
    const hasUnknownVms =
      own.some(({ flavor }) => flavor.standIn) || remainderOf(host, own, earlier, stated).provesVms;
    const isUseKnown = isNews || host.known !== 'name';
    return withKnowledge(host, own, { isUseKnown, mayHaveDedicated, hasUnknownVms });
  });
}

/** A server stays in its zone unless a list shows that it asked for none. */
function withPresumedZones(
  before: Snapshot,
  vms: Vm[],
  aggregates: Aggregate[],
  zoneless: Set<string>,
): Vm[] {
  if (!platformOf(before.cluster).hasZones) return vms;
  const zoneOf = zoneLookup(aggregates, before.cluster.settings.defaultZone);
  const known = new Set(
    before.vms.flatMap((vm) => (vm.placement && vm.presumedZone === undefined ? vm.id : [])),
  );
  return vms.map((vm) =>
    vm.placement && vm.zone === null && !known.has(vm.id) && !zoneless.has(vm.id)
      ? { ...vm, presumedZone: zoneOf(vm.placement.host) }
      : vm,
  );
}

/** A cluster may hold a flavor that could not boot. */
function shapesOf(flavors: Flavor[]): Shape[] {
  return flavors.flatMap((flavor) => {
    const result = attempt(() => shapeOf(flavor));
    return result.error ? [] : result.value;
  });
}

function missingExports(snapshot: Snapshot, facts: Map<string, HostFacts>): Gap[] {
  const { hosts, vms, flavors, aggregates, groups } = snapshot;
  const noneStates = (key: keyof HostFacts) => hosts.every(({ name }) => !facts.get(name)?.[key]);
  const asksForTraits = shapesOf(flavors).some((shape) => shape.traits.size > 0);
  return [
    hosts.length === 0 && { what: 'The hosts', command: COMMANDS.hypervisors },
    vms.length === 0 && { what: 'The VMs', command: COMMANDS.servers },
    flavors.length === 0 && { what: 'The flavors', command: COMMANDS.flavors },
    aggregates.length === 0 && { what: 'The aggregates and zones', command: COMMANDS.aggregates },
    groups.length === 0 && { what: 'The server groups', command: COMMANDS.groups },
    noneStates('status') && { what: 'Which hosts are disabled', command: COMMANDS.services },
    asksForTraits &&
      noneStates('traits') && {
        what: "The hosts' traits, beyond those that their VMs require",
        command: COMMANDS.traits,
      },
  ].filter((gap) => gap !== false);
}
