import type { CloudAccess } from '@/lib/model/connection';
import { invalid } from '@/lib/model/errors';
import type { Cloud } from './cloud';
import { openstackCloud } from './openstack/openstack-cloud';

export function openCloud(access: CloudAccess): Cloud {
  if (access.platform === 'ovirt') throw invalid('This build cannot connect to oVirt.');
  return openstackCloud(access);
}
