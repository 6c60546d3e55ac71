import { effectOf } from '@/lib/capacity/effect';
import { hasPinConflict } from '@/lib/capacity/fleet';
import { applyDomains } from '@/lib/formats/domain/apply';
import { applyHostFiles } from '@/lib/formats/host-files';
import { HostIndex } from '@/lib/formats/host-index';
import { applyTables, type Inventory, keepInventory } from '@/lib/formats/inventory/apply-tables';
import { hostFileGaps, sizeGaps, vmGaps } from '@/lib/formats/inventory/gaps';
import { chargeHosts, withUseKnown } from '@/lib/formats/inventory/unaccounted-use';
import { withProjectsOf } from '@/lib/formats/inventory/vms';
import {
  applySchedulerConfs,
  cellOrderOf,
  pciAliasesOf,
  schedulerSettingsOf,
} from '@/lib/formats/nova-conf/scheduler';
import { applyNovaRows } from '@/lib/formats/nova-database/apply';
import { joinRows } from '@/lib/formats/nova-database/rows';
import { within } from '@/lib/formats/problems';
import { ofKind, type Reading } from '@/lib/formats/reading';
import { type Routes, routeFiles } from '@/lib/formats/route-files';
import { checkPlacement } from '@/lib/formats/snapshot/check';
import type { Cluster } from '@/lib/model/cluster';
import { byName, groupBy } from '@/lib/model/collections';
import { requireConsent } from '@/lib/model/consent';
import type { ImportedDomain } from '@/lib/model/domain';
import { attempt, invalid } from '@/lib/model/errors';
import type { Host } from '@/lib/model/host';
import type { Gap } from '@/lib/model/import-preview';
import { hasKnownLayout, hostsWithPinnedVms, withPinsKnown } from '@/lib/model/partly-known';
import { requirementsOf } from '@/lib/model/requirements';
import type { Snapshot } from '@/lib/model/snapshot';
import { withoutClaim } from '@/lib/model/vm';
import { count, listNames } from '@/lib/model/words';
import { checkPolicy } from '@/lib/scheduler/policy';
import { DEFAULT_POLICY } from '@/lib/scheduler/presets';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { replaceByName, stateAfter } from '../inventory/guard';
import { differenceOf } from './publish';

/** The cluster as an import would leave it. */
interface Outline {
  after: Snapshot;
  notes: string[];
  gaps: Gap[];
  domains?: ImportedDomain[];
  leftOut?: string[];
}

/** A snapshot is the whole picture: what it lacks is removed. */
export function outlineSnapshot(current: ClusterState, snapshot: Snapshot): Outline {
  if (snapshot.cluster.policy) checkPolicy(snapshot.cluster.policy);
  const after = {
    ...atRest(snapshot),
    cluster: { ...snapshot.cluster, name: current.catalog.cluster.name },
  };
  const conflicted = new ClusterState(after).hosts.filter(hasPinConflict).map((host) => host.name);
  const notes = describeClaims(snapshot);
  if (conflicted.length === 0) return { after, notes, gaps: [] };
  const note =
    `Pins overlap or lie outside the dedicated set on ${count(conflicted.length, 'host')}: ` +
    `${listNames(conflicted)}. They load as they are, and the maps mark them.`;
  return { after, notes: [...notes, note], gaps: [] };
}

/** No operation comes with the file, so nothing would ever end its claims. */
function atRest(snapshot: Snapshot): Snapshot {
  if (!snapshot.vms.some(({ claim }) => claim)) return snapshot;
  const vms = snapshot.vms.map(withoutClaim);
  const lacksCells = snapshot.vms.some(({ claim }) => claim?.cells.length === 0);
  return {
    ...snapshot,
    vms,
    hosts: lacksCells ? withPinsKnown(snapshot.hosts, vms) : snapshot.hosts,
  };
}

function describeClaims({ vms }: Snapshot): string[] {
  const names = vms.flatMap(({ name, claim }) => (claim ? name : []));
  if (names.length === 0) return [];
  return [
    `The file has ${count(names.length, 'VM')} in flight: ${listNames(names)}. A start counts as finished, and a migration as not begun.`,
  ];
}

interface Options {
  hosts: string;
  memoryMiB: number | null;
  isConnected: boolean;
}

/** These files add to a cluster and update it, and leave alone what they do not name. */
export function outlineFiles(
  current: ClusterState,
  readings: Reading[],
  options: Options,
): Outline {
  const before = current.toSnapshot();
  const inventory = options.isConnected
    ? keepInventory(before, ofKind(readings, 'tables'))
    : applyTables(before, ofKind(readings, 'tables'));
  const { snapshot: listed, notes } = inventory;
  const routes = routeFiles(readings, listed, options.hosts);
  if (options.isConnected) dropStrangers(routes, current, notes);

  const { hosts, failures } = buildHosts(inventory, routes, options, notes);
  const recorded = withNovaRows(
    { hosts: replaceByName(listed.hosts, hosts), vms: listed.vms },
    readings,
    notes,
  );
  const built = recorded.hosts;
  const keepsPins = options.isConnected;
  const { vms: pinned, domains } = applyDomains(
    recorded,
    routes.domains.filter(({ host }) => !host || !failures.has(host)),
    { keepsPins },
    notes,
  );
  const vms = options.isConnected
    ? pinned
    : chargeHosts({ hosts: built, vms: pinned }, before.vms, inventory.facts);
  const after = {
    ...listed,
    cluster: withSchedulerSettings(listed.cluster, routes, readings, notes),
    hosts: withPinsKnown(options.isConnected ? built : withUseKnown(built, vms), vms),
    projects: withProjectsOf(vms, listed.projects),
    vms,
  };

  const changed = differenceOf(current.catalog.hosts, after.hosts, ({ name }) => name).changed;
  checkPinsExist(after, changed);
  if (!options.isConnected) {
    // A first layout only uncovers what is so. A changed one could break a VM.
    const relaid = changed.filter(
      ({ name }) => current.host(name).hasKnownLayout && routes.hosts.has(name),
    );
    const relaidState = stateAfter(current, {
      hosts: replaceByName(current.catalog.hosts, relaid),
    });
    requireConsent(effectOf({ before: current, after: relaidState }), true);
  }
  const gaps = options.isConnected
    ? hostFileGaps(after)
    : [...vmGaps(after), ...inventory.gaps, ...sizeGaps(after), ...hostFileGaps(after)];
  return { after, notes: [...new Set(notes)], gaps, domains, leftOut: [...failures.values()] };
}

function withNovaRows(
  cluster: Pick<Snapshot, 'hosts' | 'vms'>,
  readings: Reading[],
  notes: string[],
) {
  const files = ofKind(readings, 'nova-rows');
  if (files.length === 0) return cluster;
  const rows = joinRows(files.map((file) => file.rows));
  const index = new HostIndex(cluster.hosts.map(({ name }) => name));
  const strangers = rows.host.map(({ host }) => host).filter((host) => !index.find(host));
  if (strangers.length === rows.host.length) {
    throw invalid(
      `${listNames(files.map(({ file }) => file))}: No row is about a host of this cluster. Connect the cloud, or import its lists, first.`,
    );
  }
  if (strangers.length > 0)
    notes.push(
      `The cluster has no host named ${listNames(strangers)}, so those rows are left out.`,
    );
  const troubles: { statement: string; host: string }[] = [];
  const applied = applyNovaRows(cluster, rows, (statement, host) =>
    troubles.push({ statement, host }),
  );
  for (const [statement, alike] of groupBy(troubles, (trouble) => trouble.statement))
    notes.push(`${statement}: ${listNames(alike.map(({ host }) => host))}.`);
  return applied;
}

/** Only the cloud says which hosts a connected cluster has. */
function dropStrangers(routes: Routes, current: ClusterState, notes: string[]): void {
  const strangers = [...routes.hosts.keys()].filter((name) => !current.findHost(name));
  if (strangers.length === 0) return;
  const problem = `The cloud has no host named ${listNames(strangers)}`;
  if (strangers.length === routes.hosts.size) throw invalid(`${problem}.`, 'names');
  notes.push(`${problem}, so those files are left out.`);
  for (const name of strangers) routes.hosts.delete(name);
}

/** A listed host whose files cannot be right stays as it is, and does not fail the others. */
function buildHosts(
  { snapshot: before, reported }: Inventory,
  routes: Routes,
  options: Options,
  notes: string[],
): { hosts: Host[]; failures: Map<string, string> } {
  const existing = byName(before.hosts);
  const withPinnedVms = hostsWithPinnedVms(before.vms);
  const failures = new Map<string, string>();
  const built = [...routes.hosts].flatMap(([name, readings]) => {
    const result = attempt(() =>
      applyHostFiles({
        name,
        readings,
        existing: existing.get(name) ?? null,
        memoryMiB: options.memoryMiB,
        isReported: options.isConnected || reported.has(name),
        holdsPinnedVms: withPinnedVms.has(name),
      }),
    );
    if (!result.error) return result.value;
    failures.set(name, result.error.message);
    if (!existing.has(name) || failures.size === routes.hosts.size) throw result.error;
    return [];
  });
  const remarks = built.flatMap((each) =>
    each.notes.map((note) => ({ note, name: each.host.name })),
  );
  for (const [note, concerned] of groupBy(remarks, (remark) => remark.note)) {
    const names = concerned.map(({ name }) => name);
    notes.push(names.length === built.length ? note : `${listNames(names, 3)}: ${note}`);
  }
  return { hosts: built.map(({ host }) => host), failures };
}

function checkPinsExist({ vms }: Snapshot, changed: Host[]): void {
  const laidOut = byName(changed.filter(hasKnownLayout));
  for (const vm of vms) {
    const { name, placement } = vm;
    const host = placement && laidOut.get(placement.host);
    if (!host) continue;
    within(`The files of ${host.name} do not fit its VM ${name}`, () =>
      checkPlacement(placement, requirementsOf(vm), host),
    );
  }
}

function withSchedulerSettings(
  cluster: Cluster,
  routes: Routes,
  readings: Reading[],
  notes: string[],
): Cluster {
  const confs = ofKind(readings, 'nova-conf');
  const cellOrder = cellOrderOf(confs, notes) ?? cluster.settings.cellOrder;
  const pciAliases = { ...cluster.settings.pciAliases, ...pciAliasesOf(confs) };
  const settings = {
    ...cluster.settings,
    cellOrder,
    ...(Object.keys(pciAliases).length > 0 && { pciAliases }),
  };
  // Many clouds give every node the same file. A host's copy is still better than an assumption.
  const copies = confs.filter(({ conf }) => settings.policyAssumed && conf.options.enabledFilters);
  const files = routes.scheduler.length > 0 ? routes.scheduler : copies;
  if (files.length === 0) return { ...cluster, settings };

  const names = listNames(
    files.map(({ file }) => file),
    3,
  );
  notes.push(`The policy takes Nova's filters and multipliers from ${names}.`);
  for (const { file, conf } of routes.scheduler) {
    notes.push(...conf.notes.map((note) => `${file}: ${note}`));
  }
  const policy = applySchedulerConfs(cluster.policy ?? DEFAULT_POLICY, files, notes);
  within(names, () => checkPolicy(policy));
  return { ...cluster, policy, settings: { ...settings, ...schedulerSettingsOf(files) } };
}
