import { type FitReport, fitReport } from '@/lib/capacity/fit-report';
import type { Actor } from '@/lib/model/user';
import type { Vm } from '@/lib/model/vm';
import { newVm } from '@/lib/scheduler/request';
import { viewCluster } from '../store/read-cluster';
import { imagineVm, whyNotAdmittedToday } from '../vms/draft';
import { coldWarning } from '../vms/move';
import { type Subject, vmOf } from '../vms/subject';

export interface Explanation {
  vm: Vm;
  /** The VM holds room, so this is about a migration, which needs no admission. */
  isMove: boolean;
  report: FitReport;
  whyNotAdmitted: string | null;
  /** For a migration: what a person must agree to. Null if the VM moves live. */
  coldWarning: string | null;
}

/** Besides a VM that Headroom has or could create: one that moves cold by choice, or that anyone might ask for. */
type Question = Subject | { vmId: string; cold: true } | { request: unknown };

/** Where a VM could go, or why it does not fit. */
export async function explainFit(
  actor: Actor,
  cluster: string,
  question: Question,
  hostSearch?: string,
): Promise<Explanation> {
  const { state } = await viewCluster(actor, cluster);
  const asked = 'request' in question ? imagineVm(state, question.request) : vmOf(state, question);
  const vm: Vm = 'cold' in question ? { ...asked, movesCold: true } : asked;
  return {
    vm,
    isMove: state.heldPlacement(vm) !== null,
    report: fitReport(state, vm, { hostSearch }),
    whyNotAdmitted: whyNotAdmittedToday(state, vm),
    coldWarning: coldWarning(state, vm),
  };
}

/** The first project that may start a flavor today, or else the first of all. */
export async function suggestProject(
  actor: Actor,
  cluster: string,
  flavorName: string,
): Promise<string | undefined> {
  const { state } = await viewCluster(actor, cluster);
  const flavor = state.flavors.get(flavorName);
  const projects = [...state.projects.keys()];
  const admitted =
    flavor &&
    projects.find((project) => !whyNotAdmittedToday(state, newVm('', flavor, { project })));
  return admitted ?? projects[0];
}
