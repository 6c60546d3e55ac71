import { param, type SearchParams } from '@/components/paths';
import { SelectField } from '@/components/ui/fields';
import type { ClusterView } from '@/lib/model/cluster-view';
import { compareNames } from '@/lib/model/collections';

/** What a user of the cloud may ask for, and Headroom's own VMs never have. */
export interface Extras {
  image?: string;
  bootsFromVolume: boolean;
  sriovNetworks: string[];
}

/** Null where none is chosen. */
export function extrasOf(query: SearchParams): Extras | null {
  const [image, disk, port] = ['image', 'disk', 'port'].map((name) => param(query, name));
  if (!image && !disk && !port) return null;
  return { image, bootsFromVolume: disk === 'volume', sriovNetworks: port ? [port] : [] };
}

export function RequestFields({ view, query }: { view: ClusterView; query: SearchParams }) {
  const { images = [] } = view.settings;
  const pools = view.hosts.flatMap(({ pciPools = [] }) => pciPools);
  const networks = [...new Set(pools.flatMap(({ tags }) => tags.physical_network ?? []))];
  return (
    <>
      {images.length > 0 && (
        <SelectField
          name="image"
          label="Image"
          options={[
            { value: '', label: 'As for new VMs' },
            ...images.map(({ id, name }) => ({ value: id, label: name })),
          ]}
          defaultValue={param(query, 'image')}
        />
      )}
      <SelectField
        name="disk"
        label="Root disk"
        options={[
          { value: '', label: 'On the host' },
          { value: 'volume', label: 'On a volume' },
        ]}
        defaultValue={param(query, 'disk')}
      />
      {networks.length > 0 && (
        <SelectField
          name="port"
          label="SR-IOV port"
          options={[{ value: '', label: 'None' }, ...networks.sort(compareNames)]}
          defaultValue={param(query, 'port')}
        />
      )}
    </>
  );
}
