import type { Weigher } from '../rule';
import { preferredHosts, softAffinity, softAntiAffinity } from './affinity';
import { evenLoad, powerSavingLoad } from './cpu-load';
import {
  allocatableMemory,
  buildFailures,
  cpu,
  disk,
  fewestDevices,
  ioOps,
  newestHypervisor,
  numInstances,
  ram,
} from './resources';

export const WEIGHERS: readonly Weigher[] = [
  ram,
  cpu,
  disk,
  ioOps,
  softAffinity,
  softAntiAffinity,
  numInstances,
  newestHypervisor,
  fewestDevices,
  buildFailures,
  preferredHosts,
  allocatableMemory,
  evenLoad,
  powerSavingLoad,
];
