import { z } from 'zod';
import { cleanMetadata, cleanName, withUniqueNames } from '@/lib/drivers/clean-text';
import { nullOn } from '@/lib/drivers/http/failures';
import { route } from '@/lib/drivers/http/replies';
import { CLASS_SPEC } from '@/lib/drivers/marks';
import { attempt, parseInput } from '@/lib/model/errors';
import { type Flavor, flavorSchema } from '@/lib/model/flavor';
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

/** Placement counts swap as disk, in whole GiB. */
export function ephemeralGiBOf({ ephemeral, swap }: Sizes): number {
  return ephemeral + Math.ceil(swap / 1024);
}

/** Gives the error for a flavor whose sizes or extra specs make no shape. */
export function readFlavor(name: string, sizes: Sizes) {
  const { [CLASS_SPEC]: flavorClass, ...extraSpecs } = cleanMetadata(sizes.extra_specs);
  return attempt(() => {
    const flavor = parseInput(flavorSchema, {
      name: cleanName(name),
      class: flavorClass || undefined,
      vcpus: sizes.vcpus,
      memoryMiB: sizes.ram,
      diskGiB: sizes.disk,
      ephemeralGiB: ephemeralGiBOf(sizes),
      extraSpecs,
    });
    shapeOf(flavor);
    return flavor;
  });
}

export interface ServerFlavor {
  flavor: Flavor;
  /** False when extra specs had to be dropped, so that only its amounts are right. */
  isWhole: boolean;
}

/** The copy that a server took of its flavor. Undefined if not even its sizes can be used. */
export function flavorOfServer({ flavor: copy, image }: Server): ServerFlavor | undefined {
  if (!copy) return undefined;
  // A root disk on a volume takes nothing from the host.
  const sizes = { ...copy, disk: image ? copy.disk : 0 };
  const whole = readFlavor(copy.original_name, sizes);
  if (!whole.error) return { flavor: whole.value, isWhole: true };

  const specs = copy.extra_specs;
  const isPinned = specs['hw:cpu_policy'] === 'dedicated' || Number(specs['resources:PCPU']) > 0;
  const extra_specs: Sizes['extra_specs'] = isPinned ? { 'hw:cpu_policy': 'dedicated' } : {};
  const plain = readFlavor(copy.original_name, { ...sizes, extra_specs });
  return plain.error ? undefined : { flavor: plain.value, isWhole: false };
}
