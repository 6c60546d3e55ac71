import { z } from 'zod';
import { parseReply, type Query } from '@/lib/drivers/http/replies';
import { propertyOf } from '@/lib/model/collections';
import type { Service, Session } from './session';

export interface Listing<Item extends z.ZodType> {
  service?: Service;
  path: string;
  /** The key of the list in each page. */
  key: string;
  item: Item;
  query?: Query;
  microversion?: number;
  onPage?(itemsSoFar: number): void;
}

const linksSchema = z.array(z.object({ rel: z.string(), href: z.string() })).catch([]);

/**
 * Every item of a list. Only the marker is taken from a `next` link, which may name another
 * origin: a proxy's inner address, or one that must not see the token.
 */
export async function listAll<Item extends z.ZodType>(
  session: Session,
  { service = 'compute', path, key, item, query, microversion, onPage }: Listing<Item>,
): Promise<z.output<Item>[]> {
  const items: z.output<Item>[] = [];
  const markers = new Set<string>();
  const pageSchema = z.object({ [key]: z.array(item) });
  let marker: string | undefined;
  do {
    const page = await session.get(service, path, z.unknown(), { ...query, marker }, microversion);
    for (const each of parseReply('OpenStack', pageSchema, page)[key] ?? []) items.push(each);
    onPage?.(items.length);
    marker = nextMarker(page, key);
    if (marker && markers.has(marker)) throw new Error(`The pages of ${path} run in a circle.`);
    if (marker) markers.add(marker);
  } while (marker);
  return items;
}

/** Nova and Neutron, Keystone, and Glance each put the link in a place of their own. */
function nextMarker(page: unknown, key: string): string | undefined {
  const links = propertyOf(page, `${key}_links`) ?? propertyOf(page, 'links');
  const link =
    linksSchema.parse(links).find(({ rel }) => rel === 'next')?.href ??
    propertyOf(links, 'next') ??
    propertyOf(page, 'next');
  if (typeof link !== 'string') return undefined;
  const marker = new URLSearchParams(link.split('?')[1]).get('marker');
  if (!marker) throw new Error(`The link to the next page of ${key} has no marker.`);
  return marker;
}
