import { z } from 'zod';
import type { VmReport } from '@/lib/drivers/driver';
import { nullOn } from '@/lib/drivers/http/failures';
import { route } from '@/lib/drivers/http/replies';
import { cloudStateOf, hasPowerOn } from '@/lib/formats/nova/server';
import { itemAt } from '@/lib/model/collections';
import { isOwnName } from '@/lib/model/enforcement';
import { type RequirementSources, requirementsOf } from '@/lib/model/requirements';
import type { CellPlacement, Placement } from '@/lib/model/vm';
import type { Server } from '../api/servers';
import type { Session } from '../api/session';
import { readHeldDevices } from './allocations';

const topologySchema = z.object({
  nodes: z.array(
    z.object({
      host_node: z.int().min(0).optional(),
      cpu_pinning: z.record(z.string(), z.int().min(0)).nullish(),
    }),
  ),
  pagesize_kb: z.number().nullish(),
});

/** Where a server is and in what state, with its pins read from Nova. */
export async function reportOn(
  session: Session,
  server: Server,
  vm: RequirementSources,
): Promise<VmReport> {
  const { host } = server;
  return {
    state: isRunning(server) ? 'running' : 'stopped',
    placement: host ? await readPlacement(session, server, host, vm) : null,
    cloudId: server.id,
    cloudState: cloudStateOf(server),
  };
}

async function readPlacement(
  session: Session,
  server: Server,
  host: string,
  vm: RequirementSources,
): Promise<Placement> {
  const cells = await readCells(session, server, vm);
  const classes = [...requirementsOf(vm).resources.keys()].filter((name) => !isOwnName(name));
  // While a server moves, Placement has its allocation on the destination.
  if (classes.length === 0 || server.task !== null) return { host, cells };
  const devices = await readHeldDevices(session, server.id, host, classes);
  return { host, cells, ...(Object.keys(devices).length > 0 && { devices }) };
}

export function isRunning(server: Server): boolean {
  return server.host !== null && hasPowerOn(server);
}

/** Empty, which stands for "not known", if what Nova shows does not match the flavor. */
async function readCells(
  session: Session,
  { id }: Server,
  vm: RequirementSources,
): Promise<CellPlacement[]> {
  const shape = requirementsOf(vm);
  if (shape.cells.length === 0) return [];
  const asked = session.get('compute', route`/servers/${id}/topology`, topologySchema);
  const topology = await nullOn([404], asked);
  if (topology?.nodes.length !== shape.cells.length) return [];

  const pageSizeKiB = shape.pageRequest === null ? undefined : topology.pagesize_kb;
  const cells: CellPlacement[] = [];
  for (const [index, { host_node: cell, cpu_pinning }] of topology.nodes.entries()) {
    const { pinnedVcpus } = itemAt(shape.cells, index);
    const pins = pinnedVcpus.flatMap((vcpu) => cpu_pinning?.[vcpu] ?? []);
    if (cell === undefined || pins.length !== pinnedVcpus.length) return [];
    cells.push({ cell, pins, ...(pageSizeKiB && { pageSizeKiB }) });
  }
  return cells;
}
