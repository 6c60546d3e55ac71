import type { Endpoint } from '../endpoint';
import { auditEndpoints, operationEndpoints } from './activity';
import { callerEndpoints, ownProjectEndpoints } from './caller';
import { capacityEndpoints } from './capacity';
import { catalogEndpoints, classEndpoints, hostEndpoints } from './catalog';
import { clusterEndpoints, settingsEndpoints } from './clusters';
import { deadHostEndpoints } from './dead-hosts';
import { enforcementEndpoints } from './enforcement';
import { maintenanceEndpoints } from './maintenance';
import { automaticModeEndpoints, planEndpoints } from './plans';
import { requestEndpoints } from './requests';
import { resizeEndpoints } from './resize';
import { roomEndpoints } from './room';
import { vmActionEndpoints, vmEndpoints } from './vms';

/** By tag, in the order of the reference. */
export const SUBJECTS: Record<string, Endpoint[]> = {
  Caller: callerEndpoints,
  Clusters: [...clusterEndpoints, ...settingsEndpoints],
  Hosts: [...hostEndpoints, ...deadHostEndpoints],
  Flavors: [...catalogEndpoints.flavors, ...classEndpoints],
  Aggregates: catalogEndpoints.aggregates,
  'Server groups': catalogEndpoints.groups,
  Projects: catalogEndpoints.projects,
  VMs: [...vmEndpoints, ...vmActionEndpoints, ...resizeEndpoints],
  Operations: operationEndpoints,
  Capacity: capacityEndpoints,
  Plans: [...planEndpoints, ...automaticModeEndpoints],
  Enforcement: enforcementEndpoints,
  'Maintenance runs': maintenanceEndpoints,
  'Failed requests': roomEndpoints,
  'Own projects': ownProjectEndpoints,
  'Allocation requests': requestEndpoints,
  Audit: auditEndpoints,
};

export const ENDPOINTS = Object.values(SUBJECTS).flat();
