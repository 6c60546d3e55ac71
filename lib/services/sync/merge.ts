import type { CloudPicture } from '@/lib/drivers/cloud';
import { MEMORY_TOLERANCE } from '@/lib/formats/host/reported-totals';
import { byName, pick, stated } from '@/lib/model/collections';
import { HeadroomError } from '@/lib/model/errors';
import { cpuPoolsOf, type Host, memoryMiBOf, OWN_HOST_RECORDS, withStatus } from '@/lib/model/host';
import { hasKnownLayout, withPinsKnown } from '@/lib/model/partly-known';
import type { Snapshot } from '@/lib/model/snapshot';
import type { Vm } from '@/lib/model/vm';
import { count, formatMiB, listNames } from '@/lib/model/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Meanwhile } from './meanwhile';
import { keepNewer, mergeFlavors, mergeProjects, renames } from './merge-catalog';
import { mergeVms } from './merge-vms';
import { withMembersAmong, withOwnRecords } from './own-records';

export interface Merged {
  /** Its `usage` holds only the samples that are new. */
  after: Snapshot;
  notes: string[];
  /** Whether news of some VM was left out, because we know of something later. */
  passedOver: boolean;
  /** New names by old. */
  renamedProjects: Map<string, string>;
  /** Names that have passed from one of the cloud's projects to another. */
  reusedProjects: string[];
}

/** The cluster as the cloud reports it, with all that only Headroom knows. Changes nothing. */
export function mergePicture(
  state: ClusterState,
  read: CloudPicture,
  meanwhile: Meanwhile,
): Merged {
  const { catalog } = state;
  const picture = state.platform.hasScheduler ? read : withOwnRecords(state, read);
  const flavors = mergeFlavors(state, picture.flavors, meanwhile);
  const renamedProjects = renames(catalog.projects, picture.projects);
  const { vms, passedOver } = mergeVms(state, picture, meanwhile, {
    flavors: byName(flavors),
    renamedProjects,
    renamedGroups: renames(catalog.groups, picture.groups),
  });
  const hosts = withPinsKnown(
    mergeHosts(state, reportedHosts(state, picture, vms), vms, meanwhile),
    vms,
  );
  const { projects, reusedProjects } = mergeProjects(state, picture.projects, vms, meanwhile);
  const novaRelease = releaseOf(state, picture);

  const after: Snapshot = {
    cluster: {
      ...catalog.cluster,
      settings: {
        ...state.settings,
        ...picture.settings,
        novaRelease,
        ...stated({ detectedRelease: picture.novaReleases[0] }),
      },
      policy: picture.policy ?? catalog.cluster.policy,
    },
    hosts,
    aggregates: state.platform.hasScheduler
      ? keepNewer(catalog.aggregates, picture.aggregates, meanwhile.newer.aggregates)
      : withMembersAmong(hosts, catalog.aggregates),
    flavors,
    projects,
    groups: picture.groups,
    vms,
    usage: picture.usage.filter(({ host, at }) => at > (state.findHost(host)?.sample?.at ?? '')),
  };
  const notes = [...disagreements(catalog.hosts, picture.hosts), ...picture.notes];
  if (picture.novaReleases.length > 1) {
    const releases = picture.novaReleases.join(' and ');
    notes.push(
      `Nova ${releases} look alike. It is taken as ${novaRelease}, which Settings can change.`,
    );
  }
  return { after, notes, passedOver, renamedProjects, reusedProjects };
}

/** The first sync takes the oldest that it could be. After that, a choice stands until the cloud is upgraded. */
function releaseOf({ settings, hosts }: ClusterState, { novaReleases }: CloudPicture): number {
  const isUnchanged = novaReleases[0] === settings.detectedRelease;
  if (hosts.length > 0 && (isUnchanged || novaReleases.includes(settings.novaRelease)))
    return settings.novaRelease;
  return novaReleases[0] ?? settings.novaRelease;
}

/** A host in maintenance counts as down if it has stopped answering before its last VM left. */
function reportedHosts(state: ClusterState, picture: CloudPicture, vms: Vm[]): Host[] {
  const { hosts, silentHosts = [], disabledHosts = [] } = picture;
  const ours = byName(
    disabledHosts.filter(
      ({ name, reason }) => reason === state.findHost(name)?.spec.maintenanceReason,
    ),
  );
  return hosts.map((host) => {
    const { name } = host;
    const isSilent = silentHosts.includes(name) || ours.get(name)?.answers === false;
    if (isSilent && vms.some((vm) => vm.state === 'running' && vm.placement?.host === name))
      return { ...host, status: 'down' };
    return ours.has(name) ? { ...host, status: 'maintenance' } : host;
  });
}

function mergeHosts(
  state: ClusterState,
  reported: Host[],
  vms: Vm[],
  { newer }: Meanwhile,
): Host[] {
  const merged = reported.map((host) =>
    withStatus(
      state.platform.hasScheduler ? mergeHost(state.findHost(host.name)?.spec, host) : host,
      host.status,
    ),
  );
  const hosts = byName(keepNewer(state.catalog.hosts, merged, newer.hosts));
  // A host that the cloud no longer lists stays for as long as a VM is on it, or on its way there.
  for (const name of vms.flatMap(({ placement, claim }) => [placement?.host, claim?.host])) {
    if (name === undefined || hosts.has(name)) continue;
    hosts.set(name, { ...state.host(name).spec, status: 'down' });
  }
  return [...hosts.values()];
}

/** Lost rights, a broken proxy or another cloud's address all look like a cloud that has emptied. */
export function refuseToWipe(state: ClusterState, picture: CloudPicture): void {
  const inCloud = [...state.vms.values()].filter((vm) => vm.cloudId !== undefined).length;
  const flavors = state.catalog.flavors.filter((flavor) => flavor.cloudId !== undefined).length;
  const losses = [
    {
      noun: 'host',
      held: state.hosts.length,
      anyLeft: picture.hosts.some(({ name }) => state.findHost(name)),
    },
    {
      noun: 'VM',
      held: inCloud,
      anyLeft: !picture.hasAllVms || picture.vms.length + (picture.unreadHosts?.length ?? 0) > 0,
    },
    { noun: 'flavor', held: flavors, anyLeft: picture.flavors.length > 0 },
    { noun: 'project', held: state.projects.size, anyLeft: picture.projects.length > 0 },
  ];
  const loss = losses.find(({ held, anyLeft }) => held > 0 && !anyLeft);
  if (!loss) return;
  throw new HeadroomError(
    'unconfirmed',
    `The cloud's reply has nothing of the cluster's ${count(loss.held, loss.noun)}, so it was not believed.`,
  );
}

/** From files, from Nova's database when it last answered, or Headroom's own. */
const KEPT_UNLESS_REPORTED = [
  'cpu',
  'guestCpuModel',
  'novaCell',
  'pciPools',
  'lacksNuma',
  'fixedRatios',
  ...OWN_HOST_RECORDS,
] as const;

function mergeHost(stored: Host | undefined, reported: Host): Host {
  if (!stored) return reported;
  const { priorityMix, unitsPerCore, cgroupVersion, swapMiB, idleWatts } = stored;
  const merged: Host = {
    ...stated(pick(stored, KEPT_UNLESS_REPORTED)),
    ...reported,
    priorityMix,
    unitsPerCore,
    cgroupVersion,
    swapMiB,
    idleWatts,
  };
  if (hasKnownLayout(reported) || !hasKnownLayout(stored)) return merged;
  // A host of unknown size has only stand-ins for its ratios and reserves.
  if (reported.known === 'name') return { ...stored, status: reported.status };
  if (differencesOf(stored, reported).length > 0) return merged;
  const { known, cells, dedicatedSet, sharedSet } = stored;
  return {
    ...merged,
    known,
    cells,
    dedicatedSet,
    sharedSet,
    ...stated(pick(stored, ['assumed', 'measured', 'isPinSet'])),
  };
}

/** A sentence for each host whose imported layout is given up, as the cloud's inventory has changed. */
function disagreements(hosts: Host[], reported: Host[]): string[] {
  const inventories = byName(reported.filter(({ known }) => known === 'totals'));
  return hosts.filter(hasKnownLayout).flatMap((host) => {
    const inventory = inventories.get(host.name);
    const differences = inventory ? differencesOf(host, inventory) : [];
    if (differences.length === 0) return [];
    return `${host.name}: the cloud counts ${listNames(differences)}. Headroom goes by the cloud, and the layout is unknown until you import the host's files again.`;
  });
}

function differencesOf(layout: Host, inventory: Host): string[] {
  const ours = cpuPoolsOf(layout);
  const theirs = cpuPoolsOf(inventory);
  const differences = (['dedicated', 'shared'] as const)
    .filter((pool) => ours[pool].length !== theirs[pool].length)
    .map(
      (pool) =>
        `${count(theirs[pool].length, `${pool} CPU`)} where the layout has ${ours[pool].length}`,
    );
  const ourMiB = memoryMiBOf(layout);
  const theirMiB = memoryMiBOf(inventory);
  if (Math.abs(ourMiB - theirMiB) > theirMiB * MEMORY_TOLERANCE)
    differences.push(`${formatMiB(theirMiB)} where the layout has ${formatMiB(ourMiB)}`);
  return differences;
}
