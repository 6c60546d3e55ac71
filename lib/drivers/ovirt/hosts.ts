import { z } from 'zod';
import { type UsageSample, usageSampleSchema } from '@/lib/model/cluster';
import { groupBy } from '@/lib/model/collections';
import { formatCpuSet, MAX_CPU_ID } from '@/lib/model/cpu-set';
import {
  type Cell,
  cpusOf,
  type Host,
  type HostStatus,
  hostSchema,
  memoryMiBOf,
} from '@/lib/model/host';
import { layoutFromTotals } from '@/lib/model/partly-known';
import { nullOn } from '../http/failures';
import { route } from '../http/replies';
import { statusMarkedBy } from '../marks';
import type { Engine } from './engine';
import {
  BYTES_PER_MIB,
  type CpuUnit,
  cpuCountOf,
  cpuUnitSchema,
  type EngineHost,
  flag,
  listOf,
  numaNodeSchema,
  statisticsSchema,
} from './schemas';

/** The engine puts no limit on the sum of vCPUs, and this is the highest ratio there is. */
const UNLIMITED_RATIO = 1000;

export function statusOf({ status, status_detail }: EngineHost, ownReason?: string): HostStatus {
  if (status === 'up') return 'enabled';
  if (status === 'maintenance' || status === 'preparing_for_maintenance') {
    return statusMarkedBy(status_detail, ownReason) ?? 'disabled';
  }
  return status === 'down' ? 'powered-off' : 'down';
}

export interface Hardware {
  /** Empty if the engine knows no NUMA node of the host. */
  cells: Cell[];
  /** Empty before oVirt 4.5. */
  units: CpuUnit[];
}

export async function readHardware(engine: Engine, hostId: string): Promise<Hardware> {
  const path = route`/hosts/${hostId}`;
  const nodes = await engine.get(`${path}/numanodes`, listOf('host_numa_node', numaNodeSchema));
  const asked = engine.get(`${path}/cpuunits`, listOf('host_cpu_unit', cpuUnitSchema));
  const units = (await nullOn([404], asked)) ?? [];
  const coreOf = new Map(units.map((unit) => [unit.cpu_id, `${unit.socket_id}:${unit.core_id}`]));
  const cells = nodes.map(({ index, memory, cpu }) => {
    const cpus = cpu?.cores.map((core) => core.index).sort((a, b) => a - b) ?? [];
    const cores = [...groupBy(cpus, (id) => coreOf.get(id) ?? id).values()];
    return { id: index, cores, memoryMiB: memory, pages: [] };
  });
  return { cells: cells.sort((a, b) => a.id - b.id), units };
}

export interface HostLoad {
  ramRatio: number;
  /** Of the VMs that run there, with their overhead. */
  committedMiB: number;
  /** Memory and swap that are really free. Undefined if the engine does not say. */
  freeMiB: number | undefined;
  threadsAsCores: boolean;
  /** oVirt has no fixed dedicated set, so the CPUs that are pinned now stand for it. */
  pinnedCpus: number[];
  /** Those, and the siblings that are kept idle for them. */
  withheldCpus: number[];
}

/** Undefined if the engine does not know the host's size, as before it is installed. */
export function hostFrom(
  source: EngineHost,
  { cells }: Hardware,
  load: HostLoad,
): Host | undefined {
  const topology = source.cpu?.topology;
  const sharedCpus = topology ? cpuCountOf(topology) : 0;
  const memoryMiB = Math.floor(source.memory / BYTES_PER_MIB);
  if (memoryMiB === 0 || sharedCpus > MAX_CPU_ID) return undefined;
  const layout =
    cells.length > 0
      ? {
          cells,
          dedicatedSet: formatCpuSet(load.pinnedCpus),
          sharedSet: formatCpuSet(
            cpusOf({ cells }).filter((cpu) => !load.withheldCpus.includes(cpu)),
          ),
        }
      : layoutFromTotals({ dedicatedCpus: 0, sharedCpus, memoryMiB });
  return hostSchema.safeParse({
    ...layout,
    name: source.name,
    status: statusOf(source),
    // `CPUPolicyUnit.filter`
    ...(topology &&
      topology.threads > 1 &&
      !load.threadsAsCores && { maxVcpus: topology.sockets * topology.cores }),
    cpuRatio: UNLIMITED_RATIO,
    ramRatio: load.ramRatio,
    reservedMemoryMiB: reserveOf(
      source,
      cells.length > 0 ? memoryMiBOf({ cells }) : memoryMiB,
      load,
    ),
  }).data;
}

/** The defaults of VDSM's `host_mem_reserve` and `extra_mem_reserve`. */
const USUAL_RESERVE_MIB = 256 + 65;

/**
 * The engine hides its reserve, but tells what it leaves free. A VM needs that much to be free in
 * fact too (`SlaValidator`).
 */
function reserveOf(source: EngineHost, totalMiB: number, load: HostLoad): number | undefined {
  if (source.status !== 'up' || source.max_scheduling_memory === undefined) return undefined;
  const freeMiB = Math.min(source.max_scheduling_memory / BYTES_PER_MIB, load.freeMiB ?? Infinity);
  const reserveMiB = Math.floor(totalMiB - (freeMiB + load.committedMiB) / load.ramRatio);
  // The engine shows an overfull host as having 0 free, which would hide its reserve.
  return Math.max(freeMiB === 0 ? USUAL_RESERVE_MIB : 0, reserveMiB);
}

export async function readStatistics(
  engine: Engine,
  host: EngineHost,
): Promise<{ usage?: UsageSample; freeMiB?: number }> {
  if (host.status !== 'up') return {};
  const figures = await engine.get(route`/hosts/${host.id}/statistics`, statisticsSchema);
  const freeBytes = figures.get('memory.free');
  const freeMiB =
    freeBytes === undefined
      ? undefined
      : (freeBytes + (figures.get('swap.free') ?? 0)) / BYTES_PER_MIB;
  const user = figures.get('cpu.current.user');
  const system = figures.get('cpu.current.system');
  const usedBytes = figures.get('memory.used');
  if (user === undefined || system === undefined || usedBytes === undefined) return { freeMiB };
  const usage = usageSampleSchema.safeParse({
    host: host.name,
    at: new Date().toISOString(),
    cpuPercent: Math.min(100, user + system),
    memoryUsedMiB: Math.round(usedBytes / BYTES_PER_MIB),
  }).data;
  return { usage, freeMiB };
}

const hostedEngineSchema = z.object({
  hosted_engine: z.object({ active: flag.default(false) }).optional(),
});

/** The engine shows this only when asked for all of a host. */
export async function canRunHostedEngine(engine: Engine, { id }: EngineHost): Promise<boolean> {
  const host = await engine.get(route`/hosts/${id}`, hostedEngineSchema, { all_content: 'true' });
  return host.hosted_engine?.active ?? false;
}
