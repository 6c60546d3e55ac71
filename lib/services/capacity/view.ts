import { type CpuRatios, ratiosByHost } from '@/lib/capacity/cpu-ratios';
import { type FindingsReport, findingsReport } from '@/lib/capacity/findings';
import { type CapacityReport, capacityReport } from '@/lib/capacity/report';
import type { Actor } from '@/lib/model/user';
import { viewCluster } from '../inventory/clusters';
import { perRevision } from './per-revision';

/* Each answer is shared by all who ask at one revision, so it must not be changed. */

export async function viewCapacity(actor: Actor, cluster: string): Promise<CapacityReport> {
  return perRevision('capacity', await viewCluster(actor, cluster), capacityReport);
}

export async function listHostRatios(actor: Actor, cluster: string): Promise<CpuRatios[]> {
  return perRevision('host-ratios', await viewCluster(actor, cluster), ratiosByHost);
}

export async function viewFindings(actor: Actor, cluster: string): Promise<FindingsReport> {
  return perRevision('findings', await viewCluster(actor, cluster), findingsReport);
}
