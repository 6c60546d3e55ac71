import { itemAt } from '@/lib/model/collections';
import { formatCpuSet } from '@/lib/model/cpu-set';
import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { SMT_TRAIT } from '@/lib/model/placement-specs';
import { type Shape, shapeOf } from '@/lib/model/shape';
import type { CellPlacement } from '@/lib/model/vm';
import { passes, prepareChecks } from '@/lib/scheduler/checks';
import { numa } from '@/lib/scheduler/filters/numa';
import { newVm, requestFor } from '@/lib/scheduler/request';
import { runningAt, settleOn } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import {
  buildState,
  type NovaFlavor,
  type NovaHost,
  setCellUse,
  toFlavor,
  toHost,
} from './nova-hosts';
import { compare, type Outcome, releaseOf } from './outcome';

interface Answer {
  outcome: string;
  cells?: unknown[];
}

interface Setting {
  id: string;
  pack: boolean;
  host: NovaHost;
}

interface FitCase extends Setting {
  flavor: NovaFlavor;
  placement?: unknown;
  guest?: unknown[];
  nova: Answer;
  steady?: Answer;
}

interface Sequence extends Setting {
  steps: { flavor: NovaFlavor; steady: Answer }[];
  after: unknown[];
}

export interface NumaFitFile {
  nova: string;
  cases: FitCase[];
  sequences: Sequence[];
}

const HOST = 'host';

export function runNumaFit(file: NumaFitFile): Outcome[] {
  const release = releaseOf(file);
  return [
    ...file.cases.map((fitCase) => runCase(fitCase, release)),
    ...file.sequences.map((sequence) => runSequence(sequence, release)),
  ];
}

function stateFor({ host, pack }: Setting, novaRelease: number): ClusterState {
  const state = buildState({ hosts: [toHost(HOST, host)], novaRelease, pack });
  setCellUse(state.host(HOST), host.cells);
  return state;
}

function runCase(fitCase: FitCase, release: number): Outcome {
  const { id, placement, guest, nova, steady } = fitCase;
  const flavor = toFlavor(fitCase.flavor);
  const answer = boot(stateFor(fitCase, release), id, flavor);
  const expected = withoutError(steady ?? nova);
  if (answer.outcome === 'invalid') return compare(id, answer, expected);
  const shape = shapeOf(flavor);
  return compare(
    id,
    { answer, placement: placementOf(shape), guest: guestOf(shape) },
    { answer: expected, placement, guest: guest ?? [] },
  );
}

function runSequence(sequence: Sequence, release: number): Outcome {
  const state = stateFor(sequence, release);
  const answers = sequence.steps.map((step, index) =>
    boot(state, `vm${index}`, toFlavor(step.flavor)),
  );
  const after = state.host(HOST).cells.map((cell) => ({
    id: cell.id,
    pinned: formatCpuSet(cell.pinCounts.keys()),
    sharedVcpusUsed: cell.sharedVcpusUsed,
    memoryUsedMb: cell.memoryUsedMiB,
    pagesUsed: cell.spec.pages.map(({ sizeKiB }) => {
      const pool = cell.pools.find((candidate) => candidate.sizeKiB === sizeKiB);
      return (pool?.usedKiB ?? 0) / sizeKiB;
    }),
  }));
  return compare(
    sequence.id,
    { answers, after },
    { answers: sequence.steps.map((step) => withoutError(step.steady)), after: sequence.after },
  );
}

/** Asks both the filter and the fit, which must agree, and claims what fits. */
function boot(state: ClusterState, id: string, flavor: Flavor): Answer {
  if (attempt(() => shapeOf(flavor)).error) return { outcome: 'invalid' };
  const request = requestFor(state, newVm(id, flavor));
  if (request.shape.cells.length === 0) return { outcome: 'no-numa' };

  const host = state.host(HOST);
  const passed = passes(prepareChecks(state, request, [numa]), host);
  const placement = settleOn(state, request, host);
  if (passed !== (placement !== null)) return { outcome: 'the filter and the fit disagree' };
  if (!placement) return { outcome: 'no-fit' };
  state.put(runningAt(request.vm, placement));
  return {
    outcome: 'fit',
    cells: placement.cells.map((placed, index) => cellAnswer(placed, request.shape, index)),
  };
}

function cellAnswer(placed: CellPlacement, shape: Shape, index: number): unknown {
  const pins = itemAt(shape.cells, index).pinnedVcpus.map((vcpu, at) => [vcpu, placed.pins[at]]);
  return {
    hostCell: placed.cell,
    pins: pins.length > 0 ? Object.fromEntries(pins) : undefined,
    emulatorCpu: placed.emulatorCpu,
    pageSizeKb: placed.pageSizeKiB,
  };
}

/** The refusal is what counts, not the name of Nova's exception. */
function withoutError({ outcome, cells }: Answer): Answer {
  return { outcome, cells };
}

function placementOf(shape: Shape): unknown {
  return {
    VCPU: shape.sharedVcpus || undefined,
    PCPU: shape.dedicatedCpus || undefined,
    MEMORY_MB: shape.memoryMiB,
    smt: shape.traits.get(SMT_TRAIT),
  };
}

function guestOf(shape: Shape): unknown[] {
  return shape.cells.map((cell) => ({
    pinnedVcpus: formatCpuSet(cell.pinnedVcpus),
    floatingVcpus: formatCpuSet(cell.floatingVcpus),
    memoryMb: cell.memoryMiB,
  }));
}
