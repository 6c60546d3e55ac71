import { z } from 'zod';
import { cleanMetadata, cleanName } from '@/lib/drivers/clean-text';
import { nullOn } from '@/lib/drivers/http/failures';
import { route } from '@/lib/drivers/http/replies';
import { compareNames } from '@/lib/model/collections';
import type { Metadata } from '@/lib/model/fields';
import { type Image, isDemanding, placementProperties } from '@/lib/model/image';
import { listAll } from '../api/paging';
import type { Session } from '../api/session';

const imageSchema = z.looseObject({ id: z.string(), name: z.string().nullable() });

/** They are kept for people to choose from. */
const MOST_IMAGES = 500;

export function propertiesOf(all: Record<string, unknown>): Metadata {
  return cleanMetadata(placementProperties(all));
}

/** The images that ask something of a host, newest first where there are too many. Undefined if Glance does not answer. */
export function listImages(session: Session): Promise<Image[] | undefined> {
  return session.ifAnswered('image', async () => {
    const query = { limit: 1000 };
    const images = await listAll(session, {
      service: 'image',
      path: '/v2/images',
      key: 'images',
      item: imageSchema,
      query,
    });
    return images
      .map((image) => ({
        id: image.id,
        name: cleanName(image.name ?? '', image.id),
        properties: propertiesOf(image),
      }))
      .filter(({ properties }) => isDemanding(properties))
      .slice(0, MOST_IMAGES)
      .sort((a, b) => compareNames(a.name, b.name));
  });
}

/** Undefined if Glance does not answer, or no longer has the image. */
export async function readImageProperties(
  session: Session,
  id: string,
): Promise<Metadata | undefined> {
  const ask = () => nullOn([403, 404], session.get('image', route`/v2/images/${id}`, imageSchema));
  const image = await session.ifAnswered('image', ask);
  return image ? propertiesOf(image) : undefined;
}
