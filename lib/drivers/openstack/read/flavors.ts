import { z } from 'zod';
import { cleanMetadata, cleanName, withUniqueNames } from '@/lib/drivers/clean-text';
import { nullOn } from '@/lib/drivers/http/failures';
import { route } from '@/lib/drivers/http/replies';
import {
  ephemeralGiBOf,
  flavorOfServer,
  parseFlavor,
  type ServerFlavor,
} from '@/lib/formats/nova/flavor';
import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { shapeOf } from '@/lib/model/shape';
import { listAll } from '../api/paging';
import type { EmbeddedFlavor, Server } from '../api/servers';
import type { Session } from '../api/session';

const novaFlavorSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    vcpus: z.number(),
    ram: z.number(),
    disk: z.number(),
    swap: z.number().catch(0),
    extra_specs: z.record(z.string(), z.string()),
    'OS-FLV-EXT-DATA:ephemeral': z.number().catch(0),
    'os-flavor-access:is_public': z.boolean(),
  })
  .transform(
    ({
      'OS-FLV-EXT-DATA:ephemeral': ephemeral,
      'os-flavor-access:is_public': isPublic,
      ...rest
    }) => ({
      ...rest,
      ephemeral,
      isPublic,
    }),
  );
export type NovaFlavor = z.output<typeof novaFlavorSchema>;

type Sizes = Omit<EmbeddedFlavor, 'original_name'>;

/** Private ones too. */
export async function listFlavors(session: Session): Promise<NovaFlavor[]> {
  const flavors = await listAll(session, {
    path: '/flavors/detail',
    key: 'flavors',
    item: novaFlavorSchema,
    query: { is_public: 'none' },
  });
  return withUniqueNames(flavors);
}

/** The ids of the projects that may use a private flavor. */
export async function listAccess(session: Session, { id }: { id: string }): Promise<string[]> {
  const path = route`/flavors/${id}/os-flavor-access`;
  const item = z.object({ tenant_id: z.string() });
  const access = await nullOn([404], listAll(session, { path, key: 'flavor_access', item }));
  return access?.map(({ tenant_id }) => tenant_id) ?? [];
}

function flavorFrom(name: string, sizes: Sizes): Flavor {
  return parseFlavor({
    name: cleanName(name),
    vcpus: sizes.vcpus,
    memoryMiB: sizes.ram,
    diskGiB: sizes.disk,
    ephemeralGiB: ephemeralGiBOf(sizes.ephemeral, sizes.swap),
    extraSpecs: cleanMetadata(sizes.extra_specs),
  });
}

/** Gives the error for a flavor whose sizes or extra specs make no shape. */
export function readFlavor(name: string, sizes: Sizes) {
  return attempt(() => {
    const flavor = flavorFrom(name, sizes);
    shapeOf(flavor);
    return flavor;
  });
}

/** The copy that a server took of its flavor. Undefined if not even its sizes can be used. */
export function readCopy(
  { flavor: copy }: Server,
  bootsFromVolume: boolean,
): ServerFlavor | undefined {
  if (!copy) return undefined;
  const result = attempt(() =>
    flavorOfServer(flavorFrom(copy.original_name, copy), bootsFromVolume),
  );
  return result.error ? undefined : result.value;
}
