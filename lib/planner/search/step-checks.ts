import { cached, groupBy, itemAt } from '@/lib/model/collections';
import type { Placement, Vm } from '@/lib/model/vm';
import { type Check, passes, prepareChecks } from '@/lib/scheduler/checks';
import { otherHost } from '@/lib/scheduler/filters/host-status';
import { type Request, requestFor } from '@/lib/scheduler/request';
import type { Filter } from '@/lib/scheduler/rule';
import { settleOn } from '@/lib/scheduler/schedule';
import type { HostState } from '@/lib/scheduler/state/host-state';
import type { Seat } from '../problem/kind';
import type { Problem } from '../problem/problem';

/** Prepared checks take about a kilobyte for each VM. */
const MOST_VMS_PREPARED = 50_000;

/** Puts steps to the scheduler. The rules that no move can change are prepared once for each VM. */
export class StepChecks {
  private readonly prepared = new Map<string, Check[]>();
  private readonly constant: Filter[];
  private readonly opaque: Filter[];
  private readonly aboutGroups: Filter[];
  private readonly refusedByCloud: ReadonlyMap<string, { host: string }[]>;

  constructor(private readonly problem: Problem) {
    const filters = problem.filters.filter((filter) => filter !== otherHost);
    this.opaque = filters.filter(({ kind }) => kind === 'opaque');
    this.aboutGroups = filters.filter(({ kind }) => kind === 'group');
    this.constant = filters.filter(({ kind }) => kind !== 'opaque' && kind !== 'group');
    this.refusedByCloud = groupBy(problem.options.refused ?? [], ({ vmId }) => vmId);
  }

  /** Where the scheduler would put a VM, or null if it refuses. The cloud ignores the seat. */
  placement(vm: Vm, host: HostState, seat: Seat): Placement | null {
    const { state, cloudChoosesCells } = this.problem;
    const request = requestFor(state, vm);
    if (host.name === request.sourceHost || this.wasRefused(vm, host)) return null;
    if (!passes(this.checksFor(request), host)) return null;
    if (request.shape.cells.length === 0 && !host.devices) return { host: host.name, cells: [] };
    if (cloudChoosesCells) return settleOn(state, request, host);
    const cellIds = seat.cells.map((cell) => itemAt(host.cells, cell).id);
    return settleOn(state, request, host, cellIds);
  }

  /** The hosts that a VM's group lets it onto now. Null if it has no say. */
  groupTest(vm: Vm): ((host: HostState) => boolean) | null {
    if (vm.group === null) return null;
    const { state } = this.problem;
    const checks = prepareChecks(state, requestFor(state, vm), this.aboutGroups);
    return checks.length === 0 ? null : (host) => passes(checks, host);
  }

  private wasRefused(vm: Vm, host: HostState): boolean {
    return this.refusedByCloud.get(vm.id)?.some((refusal) => refusal.host === host.name) ?? false;
  }

  private checksFor(request: Request): Check[] {
    const { state, filters } = this.problem;
    // What a start may take of a quota depends on the starts before it.
    if (request.sourceHost === null) return prepareChecks(state, request, filters);

    if (this.prepared.size === MOST_VMS_PREPARED) this.prepared.clear();
    const prepare = () => prepareChecks(state, request, this.constant);
    // A VM that moves twice leaves another host the second time.
    const constant = cached(this.prepared, `${request.vm.id}\n${request.sourceHost}`, prepare);
    if (request.group === null && this.opaque.length === 0) return constant;
    return [...prepareChecks(state, request, [...this.aboutGroups, ...this.opaque]), ...constant];
  }
}
