import { type Policy, projectSchema } from '@/lib/model/cluster';
import { byName, compareNames, groupBy, sum } from '@/lib/model/collections';
import type { Host } from '@/lib/model/host';
import { hostOfUnknownSize } from '@/lib/model/partly-known';
import type { Vm } from '@/lib/model/vm';
import { PROPERTIES } from '@/lib/scheduler/policy';
import { PRESETS } from '@/lib/scheduler/presets';
import { newVm } from '@/lib/scheduler/request';
import { cleanName, withUniqueNames } from '../clean-text';
import type { CloudPicture } from '../cloud';
import type { Reading } from '../reading';
import {
  type AffinitySet,
  chooseGroups,
  type Grouping,
  type HostRule,
  mergeHostRules,
  readAffinity,
} from './affinity';
import type { Engine } from './engine';
import {
  canRunHostedEngine,
  type Hardware,
  hostFrom,
  readHardware,
  readStatistics,
  statusOf,
} from './hosts';
import {
  type EngineCluster,
  type EngineHost,
  type EngineVm,
  hostSchema,
  vmSchema,
} from './schemas';
import {
  cellsOf,
  committedMiBOf,
  exclusiveUnits,
  flavorFor,
  isExclusive,
  isHostedEngine,
  reportOn,
  tieOf,
} from './vms';

/** oVirt has no projects. */
const PROJECT = 'default';

type KnownHost = EngineHost & { hardware: Hardware; freeMiB?: number; runsHostedEngine: boolean };

interface Surroundings extends Grouping {
  /** By id. */
  hosts: Map<string, KnownHost>;
  /** The rules that bind a VM to hosts, by the VM's id. */
  hostRules: Map<string, { set: AffinitySet }[]>;
}

export async function listHosts(engine: Engine, cluster: EngineCluster): Promise<EngineHost[]> {
  const hosts = withUniqueNames(await engine.listIn(cluster, 'host', hostSchema));
  return hosts.sort((a, b) => compareNames(a.name, b.name));
}

export async function readPicture(reading: Reading<Engine>): Promise<CloudPicture> {
  const engine = reading.session;
  reading.progress('Signing in');
  const cluster = await engine.cluster();
  reading.progress('Listing hosts and VMs');
  // One straight after the other, since a host's reserve is worked out from both.
  const listedHosts = await listHosts(engine, cluster);
  const listedVms = await engine.listIn(cluster, 'vm', vmSchema);
  const hasHostedEngine = listedVms.some(isHostedEngine);
  const hosts = await reading.map('Reading hosts', listedHosts, async (host) => ({
    ...host,
    hardware: await readHardware(engine, host.id),
    ...(await readStatistics(engine, host)),
    runsHostedEngine: hasHostedEngine && (await canRunHostedEngine(engine, host)),
  }));

  const sets = await readAffinity(reading, cluster);
  const memberships = sets.flatMap((set) => set.vms.map((vm) => ({ vm, set })));
  const around: Surroundings = {
    ...chooseGroups(reading, sets),
    hosts: new Map(hosts.map((host) => [host.id, host])),
    hostRules: groupBy(memberships, ({ vm }) => vm),
  };
  const read = await reading.map('Reading VMs', listedVms, (vm) => readVm(reading, vm, around));
  const flavors = byName(read.flatMap((vm) => vm?.flavor ?? []));
  const vms = read.flatMap((vm) =>
    vm ? { ...vm, flavor: flavors.get(vm.flavor.name) ?? vm.flavor } : [],
  );

  const residents = groupBy(listedVms, (vm) => (vm.status === 'down' ? undefined : vm.host?.id));
  return {
    hosts: hosts.map((host) => describeHost(reading, cluster, host, residents.get(host.id) ?? [])),
    aggregates: [],
    flavors: [...flavors.values()].sort((a, b) => compareNames(a.name, b.name)),
    projects: [projectSchema.parse({ name: PROJECT })],
    groups: around.groups,
    vms,
    usage: hosts.flatMap((host) => host.usage ?? []),
    hasAllVms: true,
    deletedVmIds: [],
    disabledHosts: hosts.flatMap((host) => {
      const { name, status_detail: reason } = host;
      return reason && statusOf(host) === 'disabled' ? { name, reason, answers: true } : [];
    }),
    createdBy: {},
    cursor: null,
    novaReleases: [],
    policy: policyOf(reading, cluster),
    notes: reading.notes(),
  };
}

function describeHost(
  reading: Reading<Engine>,
  cluster: EngineCluster,
  source: KnownHost,
  vms: EngineVm[],
): Host {
  const { name, hardware } = source;
  const host = hostFrom(source, hardware, {
    ramRatio: (cluster.memory_policy?.over_commit?.percent || 100) / 100,
    committedMiB: sum(vms, committedMiBOf),
    freeMiB: source.freeMiB,
    threadsAsCores: cluster.threads_as_cores,
    pinnedCpus: vms.flatMap((vm) => cellsOf(vm, hardware)).flatMap((cell) => cell.pins),
    withheldCpus: vms.flatMap((vm) => exclusiveUnits(vm, hardware)).map((unit) => unit.cpu_id),
  });
  const hasThreads = (source.cpu?.topology?.threads ?? 1) > 1;
  if (!host)
    reading.note('The engine gives no usable size for some hosts, so they take no VM', name);
  else if (hardware.units.length === 0 && hasThreads) {
    reading.note('The engine does not show which CPUs share a core on some hosts', name);
  }
  return host ?? hostOfUnknownSize(name, statusOf(source));
}

async function readVm(
  reading: Reading<Engine>,
  source: EngineVm,
  around: Surroundings,
): Promise<Vm | undefined> {
  const name = cleanName(source.name, source.id);
  const host = around.hosts.get(source.host?.id ?? '');
  const cells = host ? cellsOf(source, host.hardware) : [];
  const flavor = flavorFor(source, host ? cells.length > 0 : isExclusive(source));
  if (!flavor || (source.host && !host)) {
    reading.note('VMs with no usable size, or on a host of another cluster, are left out', name);
    return undefined;
  }

  const rules = hostRulesOf(source, around);
  const hostAffinity = mergeHostRules(rules);
  const hasNoHost = hostAffinity?.hosts.length === 0;
  const tie = hasNoHost ? 'rules that leave them no host' : await tieOf(reading.session, source);
  if (tie) reading.note(`Headroom does not move VMs with ${tie}`, name);
  if (new Set(rules.map((rule) => rule.enforcing)).size > 1) {
    reading.note('Preferred hosts are ignored for VMs that also have a hard rule for hosts', name);
  }
  const { affinity } = source.placement_policy;
  // The hosted engine moves only when told to, and maintenance of its host tells it to.
  const mayMigrate =
    affinity === 'migratable' || (affinity === 'user_migratable' && isHostedEngine(source));
  const { cloudState, ...report } = reportOn(source, host?.name, cells);
  const vm = newVm(source.id, flavor, {
    name,
    project: PROJECT,
    group: around.groupOf.get(source.id) ?? null,
    hostAffinity: hasNoHost ? null : hostAffinity,
    movable: mayMigrate && !tie && !around.fixed.has(source.id),
    highlyAvailable: source.high_availability?.enabled ?? false,
    publicIp: false,
  });
  return { ...vm, ...report, ...(cloudState && { cloudState }) };
}

function hostRulesOf(vm: EngineVm, around: Surroundings): HostRule[] {
  const { id, placement_policy: own } = vm;
  const named = (ids: string[]) => ids.flatMap((host) => around.hosts.get(host)?.name ?? []);
  const rules: HostRule[] = (around.hostRules.get(id) ?? []).flatMap(({ set }) =>
    set.toHosts ? { ...set.toHosts, hosts: named(set.hosts) } : [],
  );
  if (isHostedEngine(vm)) {
    const able = [...around.hosts.values()].filter((host) => host.runsHostedEngine);
    rules.push({ positive: true, enforcing: true, hosts: able.map(({ name }) => name) });
  }
  if (own.hosts.length === 0) return rules;
  return [
    ...rules,
    { positive: true, enforcing: own.affinity === 'pinned', hosts: named(own.hosts) },
  ];
}

const DEFAULT_PRESET = 'ovirt-none';

/** The built-in policies have the same ids on every engine. */
const PRESET_IDS = new Map([
  ['b4ed2332-a7ac-4d5f-9596-99a439cb2812', DEFAULT_PRESET],
  ['20d25257-b4bd-4589-92a6-c4c5c5d3fd1a', 'ovirt-evenly-distributed'],
  ['5a2b0939-7d46-4b73-a469-e9c2c7fc6a53', 'ovirt-power-saving'],
  ['8d5d7bec-68de-4a67-b53e-0ac54686d579', 'ovirt-vm-evenly-distributed'],
  ['7677771e-5eab-422e-83fa-dc04080d21b7', 'ovirt-cluster-maintenance'],
]);

function policyOf(reading: Reading<Engine>, cluster: EngineCluster): Policy | null {
  const presetId = PRESET_IDS.get(cluster.scheduling_policy?.id ?? '');
  if (!presetId) reading.note('The cluster has a custom scheduling policy, and "none" is assumed');
  const preset = PRESETS.find(({ id }) => id === (presetId ?? DEFAULT_PRESET));

  const properties: Policy['properties'] = {};
  for (const { name, value } of cluster.custom_scheduling_policy_properties) {
    const property = PROPERTIES.get(name);
    const amount = Number(value);
    // A default is left unsaid, so that the policy is still known by its preset's name.
    if (!property || amount === property.default) continue;
    if (amount >= property.min && amount <= property.max) properties[name] = amount;
    else reading.note('Policy properties that are out of range are ignored', name);
  }
  return preset ? { ...preset.policy, properties } : null;
}
