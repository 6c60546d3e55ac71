import { invalid } from '@/lib/model/errors';
import { allocatable, type HostState } from '@/lib/scheduler/state/host-state';
import { checkBounds } from '../model/numbers';

export interface MemorySetup {
  memoryMiB: number;
  reservedMiB: number;
  ramRatio: number;
  largestVmMiB: number;
  /** Live migrations to the host at one time. */
  migrations: number;
  /** Null when unknown. */
  swapMiB: number | null;
}

export interface SwapNeed {
  /** (RAM − reserve) × ratio */
  promisedMiB: number;
  /** RAM − reserve */
  realMiB: number;
  /** What cannot be in RAM if every guest uses all its memory. */
  overflowMiB: number;
  migrationMiB: number;
  neededMiB: number;
  /** Null when the swap is unknown. */
  shortMiB: number | null;
  /** The highest ratio that the swap covers, rounded down to two places. Null when it is unknown. */
  safeRatio: number | null;
}

export function swapNeed(setup: MemorySetup): SwapNeed {
  const { memoryMiB, reservedMiB, ramRatio, largestVmMiB, migrations, swapMiB } = setup;
  const realMiB = memoryMiB - reservedMiB;
  const promisedMiB = allocatable(memoryMiB, reservedMiB, ramRatio);
  const overflowMiB = Math.max(0, promisedMiB - realMiB);
  // An arriving VM has its memory claimed, so without overcommit it always finds real memory.
  const migrationMiB = overflowMiB > 0 ? largestVmMiB * migrations : 0;
  const neededMiB = overflowMiB + migrationMiB;
  const need = { promisedMiB, realMiB, overflowMiB, migrationMiB, neededMiB };
  if (swapMiB === null) return { ...need, shortMiB: null, safeRatio: null };
  const spareMiB = Math.max(0, swapMiB - largestVmMiB * migrations);
  return {
    ...need,
    shortMiB: Math.max(0, neededMiB - swapMiB),
    safeRatio: 1 + Math.floor((100 * spareMiB) / Math.max(1, realMiB)) / 100,
  };
}

/** Under the host's own ratio, since that is what the cloud admits. Nova migrates one VM at a time. */
export function memorySetupOf({ spec, total, holdings }: HostState): MemorySetup {
  let largestVmMiB = 0;
  for (const { sized: vm } of holdings.values())
    largestVmMiB = Math.max(largestVmMiB, vm.flavor.memoryMiB);
  return {
    memoryMiB: total.memoryMiB,
    reservedMiB: spec.reservedMemoryMiB,
    ramRatio: spec.ramRatio,
    largestVmMiB,
    migrations: 1,
    swapMiB: spec.swapMiB,
  };
}

const SIZE_GIB = { min: 0, max: 2 ** 20 };

/** For typed numbers. */
export function checkMemorySetup(setup: MemorySetup): MemorySetup {
  checkBounds(setup.memoryMiB / 1024, 'The RAM in GiB', 'ram', { ...SIZE_GIB, min: 1 });
  checkBounds(setup.reservedMiB / 1024, 'The reserve in GiB', 'reserve', SIZE_GIB);
  checkBounds(setup.ramRatio, 'The RAM ratio', 'ramRatio', { min: 0.01, max: 1000 });
  checkBounds(setup.largestVmMiB / 1024, 'The largest VM in GiB', 'largest', SIZE_GIB);
  checkBounds(setup.migrations, 'Migrations', 'migrations', { min: 0, max: 100, whole: true });
  checkBounds((setup.swapMiB ?? 0) / 1024, 'The swap in GiB', 'swap', SIZE_GIB);
  if (setup.reservedMiB >= setup.memoryMiB)
    throw invalid('The reserve must be less than the RAM.', 'reserve');
  return setup;
}
