import { cleanName } from '@/lib/drivers/clean-text';
import type { Reading } from '@/lib/drivers/reading';
import {
  type Amounts,
  ORPHANED,
  standInFlavor,
  sumAmounts,
  UNKNOWN_FLAVOR,
} from '@/lib/model/stand-in';
import { type Vm, vmOptionsSchema } from '@/lib/model/vm';
import { findServer, isUnderWay, listMigrations, type Server } from '../api/servers';
import type { Session } from '../api/session';
import { listConsumers, readConsumer } from './allocations';
import { isBusy } from './vms';

/** The ids of each host's resource providers. */
export type HostProviders = ReadonlyMap<string, string[]>;

export interface Allocation {
  consumer: string;
  host: string;
}

/** An allocation that no server on its host accounts for, as an evacuation may leave behind. */
export interface Orphan extends Allocation {
  projectId: string;
  amounts: Amounts;
}

export function idOfOrphan({ consumer, host }: Allocation): string {
  return cleanName(`allocation:${consumer}:${host}`);
}

/** The allocations that these servers, which are all there were a moment ago, do not explain. */
export async function listSuspects(
  reading: Reading<Session>,
  providers: HostProviders,
  servers: Server[],
): Promise<Allocation[]> {
  const hostOf = new Map(servers.map(({ id, host }) => [id, host]));
  const suspects = await reading.map('Reading allocations', [...providers], async ([host, ids]) => {
    const consumers: string[] = [];
    for (const id of ids) consumers.push(...(await listConsumers(reading.session, id)));
    return [...new Set(consumers)]
      .filter((consumer) => hostOf.get(consumer) !== host)
      .map((consumer) => ({ consumer, host }));
  });
  return suspects.flat();
}

/** Asks again about each, since servers are created, moved and deleted during a read. */
export async function confirmOrphans(
  { session }: Reading<Session>,
  providers: HostProviders,
  suspects: Allocation[],
  /** The hosts that take no VM. */
  closed: ReadonlySet<string>,
): Promise<Orphan[]> {
  const orphans = await session.http.map(suspects, async ({ consumer, host }) => {
    if (await isExplained(session, { consumer, host })) return [];
    if (closed.has(host) && (await awaitsCleanUp(session, { consumer, host }))) return [];
    const { allocations, project_id: projectId } = await readConsumer(session, consumer);
    const held = Object.entries(allocations)
      .filter(([provider]) => providers.get(host)?.includes(provider))
      .map(([, { resources }]) => resources);
    if (held.length === 0 || !projectId) return [];
    return [{ consumer, host, projectId, amounts: sumAmounts(held) }];
  });
  return orphans.flat();
}

async function isExplained(session: Session, { consumer, host }: Allocation): Promise<boolean> {
  const server = await findServer(session, consumer);
  if (server) return server.host === host || server.vmState === 'building' || isBusy(server);
  // While a server moves, its migration holds its room on the source.
  const migrations = await listMigrations(session, { source_compute: host });
  return migrations.some((each) => each.uuid === consumer && isUnderWay(each));
}

/** An evacuated server keeps its allocation on the source, until that host starts again. */
async function awaitsCleanUp(session: Session, { consumer, host }: Allocation): Promise<boolean> {
  const query = { instance_uuid: consumer, source_compute: host, migration_type: 'evacuation' };
  return (await listMigrations(session, query)).some(({ status }) => status === 'done');
}

/** A VM that holds the orphan's room, and that nothing may start, move or delete. */
export function standInFor(orphan: Orphan, project: string): Vm {
  const name = cleanName(`Allocation ${orphan.consumer}`);
  return {
    ...vmOptionsSchema.parse({ name, project, publicIp: false }),
    id: idOfOrphan(orphan),
    flavor: standInFlavor(UNKNOWN_FLAVOR, orphan.amounts, true),
    state: 'stopped',
    cloudState: ORPHANED,
    placement: { host: orphan.host, cells: [] },
    claim: null,
  };
}
