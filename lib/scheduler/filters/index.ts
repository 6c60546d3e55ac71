import type { Filter } from '../rule';
import { aggregateSpecs, flavorClass, tenantIsolation, typeAffinity } from './aggregate-metadata';
import { aggregateRatios } from './aggregate-ratios';
import { countedResources, dedicatedCpus, disk, memory, sharedVcpus } from './capacity';
import { cpuOverload } from './cpu-overload';
import { childProviders, pciDevices } from './devices';
import { disks } from './disks';
import { cpuSpeed, entitlement } from './entitlement';
import { heldRoom } from './held-room';
import { hostAffinity } from './host-affinity';
import { capabilities, cpuShares, imageDevices, imageType } from './host-features';
import { flavorCap, instanceLimit, ioOpsLimit } from './host-limits';
import { clusterMaintenance, hostStatus, otherHost, resizeHost } from './host-status';
import { knownHost } from './known-host';
import { cpuModel, hypervisorVersion, novaCell, pageSize, refusedBefore } from './moves';
import { numa } from './numa';
import {
  isolatedAggregates,
  tenantAggregateRequired,
  tenantAggregates,
  traits,
} from './placement-aggregates';
import { priorityMemory } from './priority-memory';
import { entitlementQuota, publicIps, quota } from './quota';
import { affinity, antiAffinity } from './server-groups';
import { presumedZone, zone } from './zone';

/** In the order of the funnel: what the cluster allows, which hosts qualify, then what is free. */
const RULES: readonly Filter[] = [
  clusterMaintenance,
  quota,
  entitlementQuota,
  publicIps,
  hostStatus,
  otherHost,
  resizeHost,
  zone,
  presumedZone,
  novaCell,
  traits,
  capabilities,
  imageType,
  imageDevices,
  cpuShares,
  aggregateSpecs,
  tenantIsolation,
  tenantAggregates,
  tenantAggregateRequired,
  isolatedAggregates,
  typeAffinity,
  flavorClass,
  hostAffinity,
  disks,
  hypervisorVersion,
  cpuModel,
  refusedBefore,
  priorityMemory,
  cpuSpeed,
  cpuOverload,
  affinity,
  antiAffinity,
  dedicatedCpus,
  sharedVcpus,
  memory,
  disk,
  countedResources,
  childProviders,
  aggregateRatios,
  entitlement,
  instanceLimit,
  flavorCap,
  ioOpsLimit,
  knownHost,
  numa,
  pciDevices,
  pageSize,
];

export const FILTERS: readonly Filter[] = [...RULES, heldRoom(RULES)];
