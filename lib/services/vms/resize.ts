import { type FitReport, fitReport } from '@/lib/capacity/fit-report';
import { describeResize } from '@/lib/capacity/fit-words';
import { pick, stated } from '@/lib/model/collections';
import { dateOf } from '@/lib/model/dates';
import { conflict, invalid } from '@/lib/model/errors';
import { whyNot } from '@/lib/model/operation';
import { DEFAULT_HOLD_MINUTES } from '@/lib/model/room-hold';
import type { Actor } from '@/lib/model/user';
import type { Vm } from '@/lib/model/vm';
import { planRequestSchema } from '@/lib/planner/review/request';
import { describeShortage } from '@/lib/scheduler/policy';
import { asResized, whyNoAnswer, whyNotFlavor } from '@/lib/scheduler/resize';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { beginOperation, requireAvailable } from '../operations/begin';
import { isConnected } from '../operations/driver-of';
import { queuePlan } from '../plans/create';
import { endHolds, heldRoomsOn } from '../room/holds';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { viewCluster } from '../store/read-cluster';
import { recordDecision } from './decisions';

export interface ResizeOutlook {
  /** Why it cannot be done whatever room there is. There is then no report. */
  refusal: string | null;
  report: FitReport | null;
  /** Nova chooses the host, and might choose one of these, which Headroom's own rules refuse. */
  strayHosts: string[];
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
  if (refusal) return { refusal, report: null, strayHosts: [] };
  const report = fitReport(state, asResized(vm, flavor));
  const strays = isReal ? report.refusals.filter(({ cloudAdmits }) => cloudAdmits) : [];
  return { refusal: null, report, strayHosts: strays.flatMap(({ hosts }) => hosts) };
}

async function requireReport(change: ClusterChange, vm: Vm, flavor: string): Promise<FitReport> {
  await requireAvailable(change, 'resize', vm);
  const { refusal, report } = outlookOf(change.state, vm, flavor, isConnected(change));
  if (!report) throw conflict(`${refusal}`);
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
    if (!report.placement) throw conflict(`Nothing was sent. ${describeResize(report)}`);
    const { hosts } = state.catalog;
    await endHolds(
      change,
      hosts,
      heldRoomsOn(hosts).filter(({ expected }) => expected.comesFrom?.vmId === vm.id),
    );
    await recordDecision(change, 'resize', { ...report, vmId });
    const target = { ...report.placement, flavor: asResized(vm, state.flavor(flavor)).flavor };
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
    const {
      placement,
      clusterShortages: [shortage],
    } = await requireReport(change, vm, flavor);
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
  return changeCluster(actor, 'operate', { name: cluster }, (change) => {
    const vm = change.state.vm(vmId);
    const reason = whyNoAnswer(change.state, vm);
    if (reason) throw conflict(reason);
    return beginOperation(change, { kind, vm });
  });
}
