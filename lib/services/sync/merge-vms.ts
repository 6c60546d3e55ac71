import type { CloudPicture } from '@/lib/drivers/cloud';
import { canonicalJson, pick, stated } from '@/lib/model/collections';
import { attempt, invalid } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { DISK_FORMAT } from '@/lib/model/image';
import { requirementsOf } from '@/lib/model/requirements';
import { amountsOf } from '@/lib/model/stand-in';
import { AWAITING_CONFIRMATION, type Claim, sizedAt, type Vm } from '@/lib/model/vm';
import { withCatalogRules } from '@/lib/scheduler/catalog-rules';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Meanwhile } from './meanwhile';
import { withReport } from './with-report';

interface Catalog {
  flavors: ReadonlyMap<string, Flavor>;
  renamedProjects: ReadonlyMap<string, string>;
  renamedGroups: ReadonlyMap<string, string>;
}

export function mergeVms(
  state: ClusterState,
  picture: CloudPicture,
  { newerVmIds, createdVmIds }: Meanwhile,
  catalog: Catalog,
): { vms: Vm[]; passedOver: boolean } {
  const groups = new Set(picture.groups.map(({ name }) => name));
  const vms = new Map<string, Vm>();
  for (const vm of state.vms.values()) vms.set(vm.id, withNewNames(vm, catalog, groups));

  let passedOver = false;
  // Our own claims last because a VM with an operation in flight is among the newer.
  function put(id: string, vm: Vm | undefined): void {
    if (newerVmIds.has(id)) passedOver ||= canonicalJson(vm) !== canonicalJson(vms.get(id));
    else if (vm) vms.set(id, vm);
    else vms.delete(id);
  }

  const ids = ourIds(state, createdVmIds);
  const idOf = (cloudId: string) => ids.get(cloudId) ?? cloudId;
  for (const reported of picture.vms) {
    const id = idOf(reported.id);
    put(id, mergeVm(state, vms.get(id), { ...reported, id, cloudId: reported.id }));
  }

  const listed = new Set(picture.vms.map(({ id }) => idOf(id)));
  const candidates = picture.hasAllVms ? [...vms.keys()] : picture.deletedVmIds.map(idOf);
  for (const id of candidates) {
    const vm = vms.get(id);
    if (!vm || listed.has(id)) continue;
    const isOnlyHere = vm.cloudId === undefined && !vm.placement;
    put(id, isOnlyHere ? { ...vm, claim: null } : undefined);
  }
  return { vms: Array.from(vms.values(), (vm) => followingCatalog(vm, catalog)), passedOver };
}

/** Our id for each of the cloud's that has one. A VM is only ever one server. */
function ourIds(state: ClusterState, created: ReadonlyMap<string, string>): Map<string, string> {
  const ids = new Map<string, string>();
  for (const { id, cloudId } of state.vms.values()) if (cloudId) ids.set(cloudId, id);
  const taken = new Set(ids.values());
  for (const [cloudId, id] of created) {
    if (ids.has(cloudId) || taken.has(id)) continue;
    ids.set(cloudId, id);
    taken.add(id);
  }
  return ids;
}

/** Its claim is the cloud's: the room held by a migration that someone else began. */
function mergeVm(state: ClusterState, stored: Vm | undefined, reported: Vm): Vm {
  // Stored, such a VM would keep its cluster from loading.
  const { error } = attempt(() => requirementsOf(reported));
  if (error) throw invalid(`The flavor of ${reported.name} cannot be read. ${error.message}`);
  const fixity = fixityOf(stored, reported);
  if (!stored) return withReport({ ...reported, ...fixity, placement: null }, reported);

  const { hasZones, ownsVmOptions } = state.platform;
  const merged: Vm = {
    ...reported,
    ...recordedFacts(stored, reported),
    flavor: { ...reported.flavor, class: stored.flavor.class },
    priority: stored.priority ?? reported.priority,
    // Only a cloud that cannot tell leaves the zone that we knew of standing.
    zone:
      reported.zone ??
      (!hasZones || reported.presumedZone || !reported.placement ? stored.zone : null),
    ...(stored.mayLeaveZone !== undefined && { mayLeaveZone: stored.mayLeaveZone }),
    ...fixity,
    ...pick(stored, ['hostAffinity', 'highlyAvailable', 'publicIp']),
    ...pick(reported, ownsVmOptions),
    // A resize on the same host gives it other pins.
    placement: stored.flavor.name === reported.flavor.name ? stored.placement : null,
    claim: reported.claim && (formerRoomOf(stored, reported, reported.claim) ?? reported.claim),
  };
  // Nova's database has told which zone it asked for, though the API does not.
  if (stored.hints && stored.presumedZone === undefined) delete merged.presumedZone;
  return withReport(merged, reported);
}

/** Of the room that a resize has left behind, Nova tells only the host and the amounts. */
function formerRoomOf(stored: Vm, reported: Vm, claim: Claim): Claim | undefined {
  if (!claim.flavor && reported.cloudState !== AWAITING_CONFIRMATION) return undefined;
  const sizeAt = (vm: Vm, room: Claim) => {
    const { VCPU, PCPU, MEMORY_MB } = amountsOf(sizedAt(vm, room));
    return [room.host, VCPU, PCPU, MEMORY_MB].join();
  };
  const known = [stored.claim, stored.placement && { ...stored.placement, flavor: stored.flavor }];
  return (
    known.find((room) => room && sizeAt(stored, room) === sizeAt(reported, claim)) ?? undefined
  );
}

/** "Do not move" stays if a person said it, and otherwise follows the cloud. */
function fixityOf(stored: Vm | undefined, reported: Vm): Pick<Vm, 'movable' | 'isFixedByCloud'> {
  if (stored && !stored.movable && !stored.isFixedByCloud) return { movable: false };
  return reported.movable ? { movable: true } : { movable: false, isFixedByCloud: true };
}

/** What Nova's database or Neutron said before stands, where this read says less. */
function recordedFacts(stored: Vm, reported: Vm): Partial<Vm> {
  const {
    imageProperties,
    pciRequests,
    hints = stored.hints,
    guestCpuModel = stored.guestCpuModel,
  } = reported;
  const isWhole = imageProperties?.[DISK_FORMAT] !== undefined;
  const hasAliases =
    pciRequests?.some(({ alias }) => alias) || stored.flavor.name !== reported.flavor.name;
  const kept = stored.pciRequests?.filter(({ alias }) => (alias ? !hasAliases : !pciRequests));
  return stated({
    imageProperties:
      isWhole || !stored.imageProperties
        ? imageProperties
        : { ...stored.imageProperties, ...imageProperties },
    pciRequests: kept?.length ? [...kept, ...(pciRequests ?? [])] : pciRequests,
    hasAcceleratorPort: pciRequests ? undefined : stored.hasAcceleratorPort,
    hints,
    guestCpuModel,
  });
}

function withNewNames(vm: Vm, catalog: Catalog, groups: ReadonlySet<string>): Vm {
  const project = catalog.renamedProjects.get(vm.project) ?? vm.project;
  const renamed = vm.group && (catalog.renamedGroups.get(vm.group) ?? vm.group);
  const group = renamed !== null && groups.has(renamed) ? renamed : null;
  return project === vm.project && group === vm.group ? vm : { ...vm, project, group };
}

/** A cloud knows nothing of classes and caps, so its VMs take the catalog's. */
function followingCatalog(vm: Vm, { flavors }: Catalog): Vm {
  const flavor = withCatalogRules(vm.flavor, flavors.get(vm.flavor.name));
  return flavor === vm.flavor ? vm : { ...vm, flavor };
}
