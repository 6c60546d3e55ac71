import type { CloudAccess, Entered } from '@/lib/model/connection';
import type { AccessFacts } from '@/lib/model/connection-view';
import { invalid } from '@/lib/model/errors';
import { libvirtAccess, libvirtFacts } from './libvirt/access';
import { openstackAccess, openstackFacts } from './openstack/access';
import { ovirtAccess } from './ovirt/access';

/** A stored secret only ever goes to the address that it was entered for. */
export function accessFrom(entered: Entered, stored?: CloudAccess): CloudAccess {
  if (entered.ca?.includes('PRIVATE KEY'))
    throw invalid('ca: This holds a private key. Paste only the certificate.', 'ca');
  switch (entered.platform) {
    case 'openstack':
      return openstackAccess(entered, stored?.platform === 'openstack' ? stored : undefined);
    case 'ovirt':
      return ovirtAccess(entered, stored?.platform === 'ovirt' ? stored : undefined);
    case 'libvirt':
      return libvirtAccess(entered, stored?.platform === 'libvirt' ? stored : undefined);
  }
}

/** What may be shown of an access. */
export function factsOf(access: CloudAccess): AccessFacts {
  if (access.platform === 'libvirt') return libvirtFacts(access);
  const { origin, pathname } = new URL(access.url);
  const common = {
    platform: access.platform,
    url: origin + pathname.replace(/\/$/, ''),
    ca: access.ca,
  };
  switch (access.platform) {
    case 'openstack':
      return { ...common, ...openstackFacts(access) };
    case 'ovirt':
      return { ...common, login: access.username, cluster: access.cluster };
  }
}
