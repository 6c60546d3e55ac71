import { cached, groupBy, itemAt, sum } from '@/lib/model/collections';
import type { HeldDevices } from '@/lib/model/devices';
import { attempt, parseInput } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { type Host, hostSchema } from '@/lib/model/host';
import { placementProperties } from '@/lib/model/image';
import { withMeasured } from '@/lib/model/measured';
import { type RequirementSources, requirementsOf } from '@/lib/model/requirements';
import type { CellPlacement, Placement, Vm } from '@/lib/model/vm';
import { checkTotals } from '../host/reported-totals';
import { HostIndex } from '../host-index';
import { flavorOfServer } from '../nova/flavor';
import { pciPoolsFrom, pciRequestsFrom } from './devices';
import { layoutFromNova } from './layout';
import type { GuestTopology, HostTopology } from './objects';
import type { NovaRows, Row } from './rows';

/** Hosts with the same trouble share a statement. */
export type Note = (statement: string, host: string) => void;

interface Cloud {
  hosts: Host[];
  vms: Vm[];
}

/** The hosts and VMs with all that Nova's database adds. Those that it lacks stay as they are. */
export function applyNovaRows({ hosts, vms }: Cloud, rows: NovaRows, note: Note): Cloud {
  const index = new HostIndex(hosts.map(({ name }) => name));
  const byHost = <Each extends { host: string }>(all: Each[]) =>
    groupBy(all, ({ host }) => index.find(host));
  const [nodes, cells, devices, residents] = [
    byHost(rows.host),
    byHost(rows.cell),
    byHost(rows.device),
    byHost(rows.server),
  ];
  const servers = new Map(rows.server.map((row) => [row.server, row]));
  const requests = new Map(rows.request.map((row) => [row.server, row]));
  const requestOf = ({ server, request }: Row<'device'>) =>
    servers.get(server ?? '')?.pci_requests?.find(({ request_id }) => request_id === request);
  const moving = vms.filter((vm) => vm.claim);
  /** All that Nova may rightly count on the host: a migration holds room at both its ends. */
  function guestsOn(host: string): GuestTopology[] {
    const passing = moving
      .filter(({ placement, claim }) => placement?.host === host || claim?.host === host)
      .flatMap((vm) => servers.get(vm.cloudId ?? vm.id) ?? []);
    return [
      ...(residents.get(host) ?? []).map((row) => row.numa_topology),
      ...passing.flatMap((row) => [row.moving_from, row.moving_to]),
    ].filter((guest) => guest !== null);
  }

  const held = new Map<string, Map<string, HeldDevices>>();
  const described = hosts.map((stored) => {
    const { name } = stored;
    const host = { ...stored, ...(cells.has(name) && { novaCell: cells.get(name)?.[0]?.cell }) };
    const [node, another] = nodes.get(name) ?? [];
    if (!node || another) {
      note(
        "Nova's database has no compute node for some hosts, whose cell may be missing from the query",
        name,
      );
      return host;
    }
    const pci = pciPoolsFrom(node, devices.get(name) ?? [], requestOf);
    held.set(name, pci.held);
    return {
      ...withLayout(host, node, guestsOn(name), note),
      ...factsOf(node),
      pciPools: pci.pools,
    };
  });

  const withoutRootDisk = new Map<Flavor, Flavor>();
  return {
    hosts: described,
    vms: vms.map((stored) => {
      const id = stored.cloudId ?? stored.id;
      const [request, server] = [requests.get(id), servers.get(id)];
      const vm = request ? withRequest(stored, request, withoutRootDisk) : stored;
      // A server that has moved since one of the two reads keeps what the other said.
      if (!server || index.find(server.host) !== vm.placement?.host) return vm;
      return withServer(vm, server, (host) => held.get(host)?.get(id));
    }),
  };
}

function factsOf(node: Row<'host'>): Partial<Host> {
  return {
    hypervisorVersion: node.hypervisor_version,
    failedBuilds: node.failed_builds,
    ...(node.cpu_info && { cpu: node.cpu_info }),
  };
}

function withLayout(
  stored: Host,
  { numa_topology }: Row<'host'>,
  guests: GuestTopology[],
  note: Note,
): Host {
  if (!numa_topology) return { ...stored, lacksNuma: true };
  const { assumed: _assumed, isPinSet: _isPinSet, ...rest } = stored;
  const result = attempt(() => {
    const host = parseInput(hostSchema, {
      ...rest,
      ...layoutFromNova(numa_topology),
      known: 'all',
      lacksNuma: false,
    });
    checkTotals(host, stored);
    return withMeasured(host, stored, ['layout', 'memory', 'cpuSets']);
  });
  if (result.error) {
    note(
      "Nova's database has layouts that do not agree with the totals of their hosts, and are left out",
      stored.name,
    );
    return stored;
  }
  if (!countsMoreThan(guests, numa_topology)) return result.value;
  note(
    'Nova counts more on some NUMA nodes than their servers hold, so no NUMA fit is promised until it recounts',
    stored.name,
  );
  return { ...result.value, assumed: ['node-use'] };
}

/** A server that is deleted soon after it migrated stays counted until the host's next audit. */
function countsMoreThan(guests: GuestTopology[], host: HostTopology): boolean {
  const held = groupBy(
    guests.flatMap((guest) => guest.cells),
    ({ id }) => id,
  );
  return host.cells.some(
    ({ id, memory_usage }) => memory_usage > sum(held.get(id) ?? [], ({ memory }) => memory),
  );
}

function withRequest(
  stored: Vm,
  request: Row<'request'>,
  withoutRootDisk: Map<Flavor, Flavor>,
): Vm {
  const { presumedZone: _presumed, ...vm } = stored;
  const { zone, is_bfv, hints, image, disk_format, pci_requests } = request;
  const dropDisk = () => flavorOfServer(vm.flavor, true).flavor;
  return {
    ...vm,
    zone,
    hints: hints ?? [],
    imageProperties: placementProperties({ ...image, disk_format }),
    ...(pci_requests && { pciRequests: pciRequestsFrom(pci_requests.requests) }),
    ...(is_bfv &&
      !vm.flavor.standIn && {
        bootsFromVolume: true,
        flavor: cached(withoutRootDisk, vm.flavor, dropDisk),
      }),
  };
}

function withServer(
  stored: Vm,
  server: Row<'server'>,
  heldOn: (host: string) => HeldDevices | undefined,
): Vm {
  const { cpu_mode, cpu_model, numa_topology, moving_from, moving_to } = server;
  const vm: Vm = {
    ...stored,
    pciRequests: pciRequestsFrom(server.pci_requests ?? []),
    ...(cpu_mode === 'custom' && cpu_model && { guestCpuModel: cpu_model }),
  };
  function placed<Spot extends Placement>(
    spot: Spot,
    sources: RequirementSources,
    topology: GuestTopology | null,
  ): Spot {
    const devices = { ...spot.devices, ...heldOn(spot.host) };
    return {
      ...spot,
      cells: cellsOf(sources, topology) ?? spot.cells,
      ...(Object.keys(devices).length > 0 && { devices }),
    };
  }
  const { placement, claim } = vm;
  // Until a cold move is confirmed, it is the source that still holds the room.
  const hasArrived = JSON.stringify(numa_topology) === JSON.stringify(moving_to);
  return {
    ...vm,
    placement: placement && placed(placement, vm, numa_topology),
    claim:
      claim &&
      placed(
        claim,
        claim.flavor ? { flavor: claim.flavor } : vm,
        hasArrived ? moving_from : moving_to,
      ),
  };
}

/** Null if the topology is not one that the VM's flavor and image give. */
function cellsOf(vm: RequirementSources, topology: GuestTopology | null): CellPlacement[] | null {
  const shape = requirementsOf(vm);
  if (topology?.cells.length !== shape.cells.length) return null;
  const cells: CellPlacement[] = [];
  for (const [
    index,
    { id, cpu_pinning_raw, cpuset_reserved, pagesize },
  ] of topology.cells.entries()) {
    const { pinnedVcpus } = itemAt(shape.cells, index);
    const pins = pinnedVcpus.flatMap((vcpu) => cpu_pinning_raw?.[vcpu] ?? []);
    if (pins.length !== pinnedVcpus.length) return null;
    const emulatorCpu = cpuset_reserved?.[0];
    const pageSizeKiB = shape.pageRequest === null ? null : pagesize;
    cells.push({
      cell: id,
      pins,
      ...(emulatorCpu !== undefined && { emulatorCpu }),
      ...(pageSizeKiB && pageSizeKiB > 0 ? { pageSizeKiB } : {}),
    });
  }
  return cells;
}
