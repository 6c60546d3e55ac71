import { type FitReport, fitReport } from '@/lib/capacity/fit-report';
import { describeResize } from '@/lib/capacity/fit-words';
import { pick, stated } from '@/lib/model/collections';
import { dateOf } from '@/lib/model/dates';
import { conflict, invalid } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { whyNot } from '@/lib/model/operation';
import { DEFAULT_HOLD_MINUTES } from '@/lib/model/room-hold';
import type { Actor } from '@/lib/model/user';
import type { Vm } from '@/lib/model/vm';
import { planRequestSchema } from '@/lib/planner/review/request';
import { describeShortage } from '@/lib/scheduler/policy';
import { keepingPins } from '@/lib/scheduler/repin';
import { requestFor } from '@/lib/scheduler/request';
import {
  asResized,
  growsLive,
  whileResized,
  whyNoAnswer,
  whyNotFlavor,
} from '@/lib/scheduler/resize';
import { placeOn } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { beginOperation, requireAvailable } from '../operations/begin';
import { isConnected } from '../operations/driver-of';
import { queuePlan } from '../plans/create';
import { endHolds, heldRoomsOn } from '../room/holds';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { viewCluster } from '../store/read-cluster';
import { recordDecision } from './decisions';

export interface ResizeOutlook {
  /** Why it cannot be done whatever room there is. */
  refusal: string | null;
  /** Null after a refusal, and for a domain that is off, which needs no room. */
  report: FitReport | null;
  /** Nova chooses the host, and might choose one of these, which Headroom's own rules refuse. */
  strayHosts: string[];
  /** What becomes of the VM, in a sentence. */
  how: string;
}

/** Whether the cloud will resize a VM to a flavor, and to which host. */
export async function explainResize(
  actor: Actor,
  cluster: string,
  vmId: string,
  flavor: string,
): Promise<ResizeOutlook> {
  const loaded = await viewCluster(actor, cluster);
  return outlookOf(loaded.state, loaded.state.vm(vmId), flavor, isConnected(loaded));
}

function outlookOf(
  state: ClusterState,
  vm: Vm,
  flavorName: string,
  isReal: boolean,
): ResizeOutlook {
  const flavor = state.flavors.get(flavorName);
  if (!flavor) throw invalid(`The cluster has no flavor named ${flavorName}.`, 'flavor');
  const refusal =
    state.platform.lacks.resize ??
    whyNot('resize', vm, state.statusOf(vm), null) ??
    (vm.claim && `${vm.name} is on its way to ${vm.claim.host}.`) ??
    whyNotFlavor(state, vm, flavor, dateOf(new Date()));
  if (refusal) return { refusal, report: null, strayHosts: [], how: '' };
  if (!state.platform.hasScheduler) return outlookInPlace(state, vm, flavor);
  const report = fitReport(state, asResized(vm, flavor));
  const strays = isReal ? report.refusals.filter(({ cloudAdmits }) => cloudAdmits) : [];
  const way =
    vm.state === 'running'
      ? 'It is shut down, moved and started again.'
      : 'It is moved, and stays stopped.';
  const how = `${way} Both sizes are held until you confirm or revert.`;
  return { refusal: null, report, strayHosts: strays.flatMap(({ hosts }) => hosts), how };
}

/** A domain keeps its node and its pins where it can, which may spare it a restart. */
function outlookInPlace(state: ClusterState, vm: Vm, flavor: Flavor): ResizeOutlook {
  const outlook = { refusal: null, strayHosts: [] };
  const { placement } = vm;
  if (!placement)
    return {
      ...outlook,
      report: null,
      how: 'It is off, so only its definition changes. It gets its pins when it starts.',
    };
  const resized = asResized(vm, flavor);
  const report = whileResized(state, vm.id, () => {
    const nodes = placement.cells.map(({ cell }) => cell);
    const there = placeOn(state, requestFor(state, resized), state.host(placement.host), nodes);
    const kept =
      there && growsLive(vm, { ...there, flavor }) && keepingPins(state, resized, placement);
    return fitReport(state, resized, {
      decided: (typeof kept === 'object' && kept) || there || undefined,
    });
  });
  const isLive = report.placement && growsLive(vm, { ...report.placement, flavor });
  return {
    ...outlook,
    report,
    how: isLive
      ? 'It gets its new vCPUs while it runs.'
      : 'It is shut down, defined anew and started again.',
  };
}

async function requireReport(
  change: ClusterChange,
  vm: Vm,
  flavor: string,
): Promise<FitReport | null> {
  await requireAvailable(change, 'resize', vm);
  const { refusal, report } = outlookOf(change.state, vm, flavor, isConnected(change));
  if (refusal) throw conflict(refusal);
  return report;
}

/** Claims the new size where the cloud is expected to put it. `from` is the flavor that the user saw. */
export function resizeVm(
  actor: Actor,
  cluster: string,
  vmId: string,
  { flavor, from }: { flavor: string; from?: string },
): Promise<string> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const { state } = change;
    const vm = state.vm(vmId);
    if (from !== undefined && from !== vm.flavor.name)
      throw conflict(`${vm.name} now has the flavor ${vm.flavor.name}, so nothing was sent.`);
    const report = await requireReport(change, vm, flavor);
    const sized = asResized(vm, state.flavor(flavor)).flavor;
    if (!report) {
      const target = { host: state.host(vm.domain?.hosts[0] ?? '').name, cells: [], flavor: sized };
      return beginOperation(change, { kind: 'resize', vm, target });
    }
    if (!report.placement) throw conflict(`Nothing was sent. ${describeResize(report)}`);
    const { hosts } = state.catalog;
    await endHolds(
      change,
      hosts,
      heldRoomsOn(hosts).filter(({ expected }) => expected.comesFrom?.vmId === vm.id),
    );
    await recordDecision(change, 'resize', { ...report, vmId });
    const target = { ...report.placement, flavor: sized };
    return beginOperation(change, { kind: 'resize', vm, target });
  });
}

/** Asks for the fewest moves after which the new size fits, and gives the plan's id. It then holds the room. */
export function makeRoomToResize(
  actor: Actor,
  cluster: string,
  vmId: string,
  flavor: string,
): Promise<string> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const vm = change.state.vm(vmId);
    const report = await requireReport(change, vm, flavor);
    if (!report) throw conflict(`${vm.name} is off, and needs no room.`);
    const {
      placement,
      clusterShortages: [shortage],
    } = report;
    if (placement) throw conflict(`There is room on ${placement.host} already.`);
    if (shortage) throw conflict(`No move would help. ${describeShortage(shortage)}`);
    const expected = stated(pick(asResized(vm, change.state.flavor(flavor)), ASKED_OF_A_HOST));
    const goal = { kind: 'hold-room', expected, minutes: DEFAULT_HOLD_MINUTES };
    return queuePlan(change, planRequestSchema.parse({ goal, leaveAlone: [vm.id] }));
  });
}

const ASKED_OF_A_HOST = [
  'flavor',
  'project',
  'priority',
  'group',
  'zone',
  'presumedZone',
  'mayLeaveZone',
  'hostAffinity',
  'imageProperties',
  'pciRequests',
  'bootsFromVolume',
  'comesFrom',
] as const;

/** Confirming frees the former room, and reverting the new. It may be anyone's resize, or cold migration. */
export function answerResize(
  actor: Actor,
  cluster: string,
  vmId: string,
  kind: 'confirm' | 'revert',
): Promise<string> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const vm = change.state.vm(vmId);
    const reason = whyNoAnswer(change.state, vm);
    if (reason) throw conflict(reason);
    const isOurs = await awaitsOurAnswer(change, vm);
    const id = await beginOperation(change, { kind, vm });
    // The approval of a resize covers its answer.
    if (isOurs) change.acts.pop();
    return id;
  });
}

async function awaitsOurAnswer({ tx, row }: ClusterChange, vm: Vm): Promise<boolean> {
  const last = await tx.operation.findFirst({
    where: { clusterId: row.id, vmId: vm.id, state: 'succeeded' },
    orderBy: { createdAt: 'desc' },
  });
  return last?.kind === 'resize' && last.flavorName === vm.flavor.name;
}
