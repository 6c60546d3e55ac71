import type { Weigher } from '../rule';
import { allocatableMemory } from './allocatable-memory';
import { evenLoad, powerSavingLoad } from './cpu-load';
import { preferredHosts } from './preferred-hosts';
import { cpu, disk, ioOps, numInstances, ram } from './resources';
import { softAffinity, softAntiAffinity } from './soft-groups';

export const WEIGHERS: readonly Weigher[] = [
  ram,
  cpu,
  disk,
  ioOps,
  softAffinity,
  softAntiAffinity,
  numInstances,
  preferredHosts,
  allocatableMemory,
  evenLoad,
  powerSavingLoad,
];
