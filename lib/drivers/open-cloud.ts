import type { CloudAccess } from '@/lib/model/connection';
import type { Cloud } from './cloud';
import type { HttpLimits } from './http/http-client';
import { libvirtCloud } from './libvirt/libvirt-cloud';
import { openstackCloud } from './openstack/openstack-cloud';
import { ovirtCloud } from './ovirt/ovirt-cloud';

export function openCloud(access: CloudAccess, limits?: HttpLimits): Cloud {
  switch (access.platform) {
    case 'openstack':
      return openstackCloud(access, limits);
    case 'ovirt':
      return ovirtCloud(access, limits);
    case 'libvirt':
      return libvirtCloud(access);
  }
}
