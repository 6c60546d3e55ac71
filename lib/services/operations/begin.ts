import { randomUUID } from 'node:crypto';
import { conflict } from '@/lib/model/errors';
import { isFenced } from '@/lib/model/host';
import { describeOperation, whyNot } from '@/lib/model/operation';
import { VM_STEPS, type VmStepKind } from '@/lib/model/steps';
import { type Claim, heldCpus, type Vm } from '@/lib/model/vm';
import { count } from '@/lib/model/words';
import type { Transaction } from '@/lib/platform/database/client';
import { runtime } from '@/lib/platform/runtime';
import { whyCold } from '@/lib/scheduler/cold';
import { growsLive } from '@/lib/scheduler/resize';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { storedFacts } from '../connections/stored-access';
import { refuseDuringPlan, refuseOnHandedOver } from '../plans/in-progress';
import type { ClusterChange } from '../store/cluster-change';
import type { LoadedCluster } from '../store/read-cluster';
import { requireAdmitted } from '../vms/draft';
import { actOnVm } from './acts';
import { cloudChoosesCells, cloudPlatformOf, requireActions } from './driver-of';

export interface NewOperation {
  kind: VmStepKind;
  vm: Vm;
  /** Where the VM is to end, and for a resize as what. It is claimed until the operation ends. */
  target?: Claim;
  waitsFor?: string[];
  /** What it is a step of. */
  plan?: { planId: string; planStep?: number } | { maintenanceId: string };
  /** In a group that moves as one, the first operation has the id that all name as their leader. */
  group?: { leaderId: string; isLeader: boolean };
}

export async function requireAvailable(
  { tx, row, state }: ClusterChange,
  kind: VmStepKind,
  vm: Vm,
): Promise<void> {
  const busy = await tx.operation.findFirst({
    where: { clusterId: row.id, vmId: vm.id, finishedAt: null },
  });
  const reason = whyNot(kind, vm, state.statusOf(vm), busy?.kind ?? null);
  if (reason) throw conflict(reason);
}

async function requireImage(change: ClusterChange, vm: Vm): Promise<void> {
  const reason = await whyNoImage(change.tx, change, [vm]);
  if (reason) throw conflict(reason);
}

export async function refuseWhileBusy(change: ClusterChange): Promise<void> {
  const { tx, row } = change;
  await refuseDuringPlan(tx, change);
  const unfinished = await tx.operation.count({ where: { clusterId: row.id, finishedAt: null } });
  if (unfinished === 0) return;
  throw conflict(
    `${row.name} has ${count(unfinished, 'operation')} in progress. Wait for that, or cancel it.`,
  );
}

/** A host that is only silent may still run its VMs, and two copies would ruin their disks. */
export function whyNotFenced(state: ClusterState, name: string): string | null {
  const host = state.findHost(name)?.spec;
  if (host && isFenced(host)) return null;
  return host?.status === 'down'
    ? `Nothing restarts until it is confirmed that ${name} is off.`
    : `${name} answers again.`;
}

function isCold(state: ClusterState, { kind, vm, target }: NewOperation): boolean {
  if (kind === 'migrate') return whyCold(state, vm) !== null;
  return kind === 'resize' && !state.platform.hasScheduler && !(target && growsLive(vm, target));
}

/** Writes the operation, its claim, its audit entry and its first job, all or none. */
export async function beginOperation(
  change: ClusterChange,
  operation: NewOperation,
): Promise<string> {
  const { tx, row, state, actor } = change;
  const { kind, vm, target, waitsFor = [], plan, group } = operation;
  requireActions(change);
  if (kind === 'start') requireAdmitted(state, vm);
  if (kind === 'start') await requireImage(change, vm);
  await requireAvailable(change, kind, vm);
  const unfenced = kind === 'evacuate' && whyNotFenced(state, vm.placement?.host ?? '');
  if (unfenced) throw conflict(unfenced);

  if (kind === 'start' || kind === 'migrate' || kind === 'resize')
    await refuseOnHandedOver(change, [vm.placement?.host, target?.host]);

  const id = group?.isLeader ? group.leaderId : randomUUID();
  const source = state.heldPlacement(vm);
  const facts = {
    kind,
    vmName: vm.name,
    sourceHost: source?.host ?? null,
    targetHost: target?.host ?? null,
    cold: isCold(state, operation),
    flavorName:
      (kind === 'resize' && target?.flavor?.name) ||
      (VM_STEPS[kind].answersResize ? vm.flavor.name : null),
  };
  if (!plan) change.acts.push(actOnVm(state, vm, facts, target));
  await tx.operation.create({
    data: {
      id,
      clusterId: row.id,
      vmId: vm.id,
      memoryMiB: vm.flavor.memoryMiB,
      waitsFor,
      leaderId: group?.leaderId,
      requestedBy: actor.email,
      ...facts,
      ...plan,
    },
  });

  const { movesCold: _cold, movesWithGroup: _withGroup, ...stored } = vm;
  if (target) await change.saveVms([{ ...stored, placement: source, claim: target }]);
  // Where the cloud picks the CPUs, a claim is only an amount on each node.
  if (target && target.host !== source?.host && !cloudChoosesCells(change)) {
    const claimed = { clusterId: row.id, hostName: target.host, operationId: id };
    await tx.cpuClaim.createMany({ data: heldCpus(target).map((cpu) => ({ ...claimed, cpu })) });
  }
  await change.audit(`vm.${kind}`, describeOperation(facts));
  await runtime().jobs.enqueue(tx, 'advance-operation', { operationId: id, attempt: 0 });
  return id;
}

/**
 * Why the cloud could not create these VMs, or null if it could or has them already.
 * The driver would refuse too, but only after room had been made and claimed.
 */
export async function whyNoImage(
  tx: Transaction,
  { row }: Pick<LoadedCluster, 'row'>,
  vms: Vm[],
): Promise<string | null> {
  if (!cloudPlatformOf({ row })?.needsImage || vms.every((vm) => vm.cloudId)) return null;
  const connection = await tx.connection.findUnique({ where: { clusterId: row.id } });
  if (!connection || storedFacts(connection).image) return null;
  return `A new VM needs an image. Choose one on the Connection page of ${row.name}.`;
}
