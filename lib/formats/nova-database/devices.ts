import { cached } from '@/lib/model/collections';
import type { HeldDevices, PciPool, PciRequest } from '@/lib/model/devices';
import type { Metadata } from '@/lib/model/fields';
import type { RecordedRequest } from './objects';
import type { Row } from './rows';

/** These tell one card from its like, which no request can ask for. */
const CARD_TAGS = ['address', 'parent_ifname', 'rp_uuid', 'resource_class', 'traits'];
const NAMED_TAGS = ['vendor_id', 'product_id', 'dev_type', 'physical_network'];

export function pciRequestsFrom(recorded: RecordedRequest[]): PciRequest[] {
  return recorded
    .filter(({ count, spec }) => count > 0 && spec.length > 0)
    .map(({ count, spec, alias_name, numa_policy }) => ({
      count,
      specs: spec,
      numaPolicy: numa_policy ?? 'legacy',
      ...(alias_name && { alias: alias_name }),
    }));
}

/**
 * A host's pools, and what each server holds of them. Nova keeps a pool only for the free devices,
 * so one that is used up has the tags that its holders asked for.
 */
export function pciPoolsFrom(
  { pci_stats }: Row<'host'>,
  taken: Row<'device'>[],
  requestOf: (device: Row<'device'>) => RecordedRequest | undefined,
): { pools: PciPool[]; held: Map<string, HeldDevices> } {
  const pools = new Map<string, PciPool>();
  function add(node: number | null | undefined, allTags: Metadata, count: number): string {
    // libvirt gives -1 for a device that has no node.
    const cell = typeof node === 'number' && node >= 0 ? node : null;
    const tags = Object.fromEntries(Object.entries(allTags).filter(isTelling));
    const name = nameOf(cell, tags);
    cached(pools, name, () => ({ name, cell, total: 0, tags })).total += count;
    return name;
  }

  const free = (pci_stats?.objects ?? []).map(
    ({ tags, vendor_id, product_id, numa_node, count }) => ({
      numa_node,
      count,
      tags: { ...tags, vendor_id, product_id } as Metadata,
    }),
  );
  for (const { numa_node, tags, count } of free) add(numa_node, tags, count);

  const held = new Map<string, HeldDevices>();
  for (const device of taken) {
    const { vendor_id, product_id, dev_type, numa_node, address, server } = device;
    const asked = requestOf(device)?.spec.find(
      (spec) => (spec.product_id ?? product_id).toLowerCase() === product_id,
    );
    const own: Metadata = { ...asked, vendor_id, product_id, dev_type };
    const kin = free.filter(
      (pool) =>
        pool.numa_node === numa_node &&
        NAMED_TAGS.every((tag) => (own[tag] ?? pool.tags[tag]) === pool.tags[tag]),
    );
    const pool = kin.find(({ tags }) => tags.address === address) ?? kin[0];
    const name = add(numa_node, pool?.tags ?? own, 1);
    const ofServer = cached(held, server ?? '', (): HeldDevices => ({}));
    ofServer[name] = (ofServer[name] ?? 0) + 1;
  }
  return { pools: [...pools.values()], held };
}

function isTelling([tag, value]: [string, string]): boolean {
  return !CARD_TAGS.includes(tag) && !(tag === 'remote_managed' && value.toLowerCase() === 'false');
}

/** Such as "8086:154c VF physnet1, node 1". */
function nameOf(cell: number | null, tags: Metadata): string {
  const { vendor_id, product_id, dev_type = '', physical_network, ...others } = tags;
  const words = [
    `${vendor_id}:${product_id}`,
    dev_type === 'type-PCI' ? '' : dev_type.replace('type-', ''),
    physical_network,
    ...Object.entries(others)
      .map(([tag, value]) => `${tag}=${value.toLowerCase()}`)
      .sort(),
  ];
  return words.filter(Boolean).join(' ') + (cell === null ? '' : `, node ${cell}`);
}
