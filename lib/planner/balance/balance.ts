import { itemAt } from '@/lib/model/collections';
import type { Board, Move } from '../board';
import { type Budget, WORK_PER_MOVE } from '../budget';
import { turningPoints } from '../curve';
import type { BalanceGoal, CurvePoint, Plan, StepReason } from '../plan';
import { playScript, type Script, scriptOf } from '../script';
import { stepsOf } from '../steps';
import { descend } from './descent';
import { gaugesFor, measureOf } from './gauges';
import { Levels } from './levels';
import { repairAffinity } from './repair';

/** Repairs broken affinity, then evens the hosts out. The only bound known is a spread of 0. */
export function planBalance(board: Board, goal: BalanceGoal, budget: Budget): Plan {
  const { state, sites } = board.problem;
  const hosts = sites.map(({ host }) => host);
  const measure = goal.measure ?? measureOf(state.policy);
  const levels = new Levels(board.places, gaugesFor(measure, hosts));
  const valueBefore = levels.spread;

  const { moves, mended, blockers, repairers } = board.trial(() => {
    const repairs = repairAffinity(board, budget.portion(0.5));
    const repairers = new Set(board.moves.map(({ resident }) => resident.vm.id));
    for (const { resident, from, to } of board.moves) levels.move(resident.vm, from, to);
    descend(board, levels, budget.portion(0.9));
    return { ...repairs, repairers, moves: [...board.moves] };
  });

  const solution = { moves: withoutDetours(board, moves, budget), bookings: [] };
  const steps = stepsOf(board, solution, (vmId): StepReason | null => {
    const rule = mended.get(vmId);
    if (rule) return { kind: 'repairs', rule };
    return repairers.has(vmId) ? null : { kind: 'evens-out' };
  });
  const value = levels.spread;
  const curve = curveOfSpread(new Levels(board.places, gaugesFor(measure, hosts)), solution.moves);
  const verdict = value === 0 ? 'optimal' : 'feasible';
  return { verdict, steps, value, valueBefore, curve, bound: 0, blockers, unavailableHosts: [] };
}

function curveOfSpread(levels: Levels, moves: Move[]): CurvePoint[] {
  const values = [levels.spread];
  for (const { resident, from, to } of moves) {
    levels.move(resident.vm, from, to);
    values.push(levels.spread);
  }
  return turningPoints(values);
}

/** Sends a VM that moves twice straight to where it ends, or leaves it, where the rules allow. */
function withoutDetours(board: Board, moves: Move[], budget: Budget): Move[] {
  function played(script: Script): Move[] | null {
    budget.spend(WORK_PER_MOVE * script.moves.length);
    return board.trial(() => (playScript(board, script) ? [...board.moves] : null));
  }

  let shortest = moves;
  for (let second = moves.length - 1; second > 0 && !budget.isOver(); second--) {
    if (second >= shortest.length) continue;
    const { id } = itemAt(shortest, second).resident.vm;
    const first = shortest.findLastIndex(
      ({ resident }, at) => at < second && resident.vm.id === id,
    );
    if (first < 0) continue;
    const script = scriptOf({ moves: shortest, bookings: [] });
    const direct = { ...itemAt(script.moves, second), from: itemAt(script.moves, first).from };
    const merged = direct.from === direct.to ? [] : [direct];
    const shorter = script.moves.toSpliced(second, 1, ...merged).toSpliced(first, 1);
    shortest = played({ ...script, moves: shorter }) ?? shortest;
  }
  return shortest;
}
