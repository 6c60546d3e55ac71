import { z } from 'zod';
import { groupBy, slicesOf } from '@/lib/model/collections';
import { PCI_NUMA_POLICIES, type PciNumaPolicy, type PciRequest } from '@/lib/model/devices';
import type { Vm } from '@/lib/model/vm';
import { listAll } from '../api/paging';
import type { Server } from '../api/servers';
import type { Session } from '../api/session';

const portSchema = z.object({
  device_id: z.string(),
  'binding:vnic_type': z.string().catch('normal'),
  'binding:profile': z
    .object({ physical_network: z.string().nullish(), trusted: z.unknown().optional() })
    .catch({}),
  numa_affinity_policy: z.enum(PCI_NUMA_POLICIES).nullish().catch(null),
});
export type Port = z.output<typeof portSchema>;

/** What each kind of port asks for besides its network (`nova/network/neutron.py`, `create_resource_requests`). */
const DEVICE_TAGS = new Map<string, Record<string, string>>([
  ['direct', {}],
  ['macvtap', {}],
  ['virtio-forwarder', {}],
  ['direct-physical', { dev_type: 'type-PF' }],
  ['vdpa', { dev_type: 'vdpa' }],
  ['remote-managed', { remote_managed: 'true' }],
]);

/** Keeps a request's address well within what proxies take. */
const SERVERS_A_CALL = 50;

/** By server id. Undefined if Neutron does not answer. */
export function readPorts(
  session: Session,
  servers: Server[],
): Promise<Map<string, Port[]> | undefined> {
  const ids = servers
    .filter(({ host }) => host)
    .map(({ id }) => id)
    .sort();
  const fields = ['id', ...Object.keys(portSchema.shape)];
  return session.ifAnswered('network', async () => {
    const pages = await session.http.map(slicesOf(ids, SERVERS_A_CALL), (device_id) =>
      listAll(session, {
        service: 'network',
        path: '/v2.0/ports',
        key: 'ports',
        item: portSchema,
        query: { device_id, fields },
      }),
    );
    return groupBy(pages.flat(), (port) => port.device_id);
  });
}

export function factsOfPorts(
  ports: Port[],
  guestPolicy: PciNumaPolicy | undefined,
): Pick<Vm, 'pciRequests' | 'hasAcceleratorPort'> {
  const pciRequests = ports.flatMap((port): PciRequest[] => {
    const tags = DEVICE_TAGS.get(port['binding:vnic_type']);
    if (!tags) return [];
    const { physical_network, trusted } = port['binding:profile'];
    const spec = {
      ...tags,
      ...(physical_network && { physical_network }),
      ...(trusted !== undefined && { trusted: String(trusted) }),
    };
    return [
      { count: 1, specs: [spec], numaPolicy: port.numa_affinity_policy ?? guestPolicy ?? 'legacy' },
    ];
  });
  const hasAcceleratorPort = ports.some((port) =>
    port['binding:vnic_type'].startsWith('accelerator-'),
  );
  return { pciRequests, ...(hasAcceleratorPort && { hasAcceleratorPort }) };
}
