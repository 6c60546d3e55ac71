import type { Endpoint } from '../endpoint';
import { auditEndpoints, operationEndpoints } from './activity';
import { alertEndpoints } from './alerts';
import { approvalEndpoints } from './approvals';
import { callerEndpoints, ownProjectEndpoints } from './caller';
import { capacityEndpoints } from './capacity';
import { catalogEndpoints, classEndpoints, hostEndpoints } from './catalog';
import { clusterEndpoints, settingsEndpoints } from './clusters';
import { connectionEndpoints } from './connections';
import { deadHostEndpoints } from './dead-hosts';
import { enforcementEndpoints } from './enforcement';
import { maintenanceEndpoints } from './maintenance';
import { peopleEndpoints } from './people';
import { automaticModeEndpoints, planEndpoints } from './plans';
import { requestEndpoints } from './requests';
import { resizeEndpoints } from './resize';
import { roomEndpoints } from './room';
import { usageEndpoints } from './usage';
import { vmActionEndpoints, vmEndpoints } from './vms';
import { whatIfEndpoints } from './what-if';

/** By tag, in the order of the reference. */
export const SUBJECTS: Record<string, Endpoint[]> = {
  Caller: callerEndpoints,
  Clusters: [...clusterEndpoints, ...settingsEndpoints],
  Connections: connectionEndpoints,
  Hosts: [...hostEndpoints, ...deadHostEndpoints],
  Flavors: [...catalogEndpoints.flavors, ...classEndpoints],
  Aggregates: catalogEndpoints.aggregates,
  'Server groups': catalogEndpoints.groups,
  Projects: catalogEndpoints.projects,
  VMs: [...vmEndpoints, ...vmActionEndpoints, ...resizeEndpoints],
  Operations: operationEndpoints,
  Capacity: capacityEndpoints,
  'Usage and forecast': usageEndpoints,
  'What if': whatIfEndpoints,
  Plans: [...planEndpoints, ...automaticModeEndpoints],
  Enforcement: enforcementEndpoints,
  'Maintenance runs': maintenanceEndpoints,
  Approvals: approvalEndpoints,
  Alerts: alertEndpoints,
  'Failed requests': roomEndpoints,
  'Own projects': ownProjectEndpoints,
  'Allocation requests': requestEndpoints,
  'Users and keys': peopleEndpoints,
  Audit: auditEndpoints,
};

export const ENDPOINTS = Object.values(SUBJECTS).flat();
