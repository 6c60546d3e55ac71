import { groupBy } from '@/lib/model/collections';
import type { Metadata } from '@/lib/model/fields';

const UNPRINTABLE = /[\p{Cc}\p{Cs}\uFFFE\uFFFF]+/gu;
const MAX_TEXT_LENGTH = 1024;
const MAX_NAME_LENGTH = 255;
/** Leaves room for what tells two names apart. */
const MAX_SHARED_NAME_LENGTH = 100;

/** A cloud's text as we can store it: clouds allow what PostgreSQL and XML do not. */
export function printable(text: string, maxLength = MAX_TEXT_LENGTH): string {
  return text.slice(0, maxLength).replace(UNPRINTABLE, ' ').trim();
}

export function cleanName(text: string, fallback = 'unnamed'): string {
  const name = printable(text, MAX_NAME_LENGTH);
  return /^\.{0,2}$/.test(name) ? fallback : name;
}

export function cleanMetadata(metadata: Record<string, string>): Metadata {
  return Object.fromEntries(
    Object.entries(metadata).map(([key, value]) => [cleanName(key), printable(value)]),
  );
}

/**
 * The items, with names that are clean and unique. Those that share one get a hint after it, as
 * in "web (Sales)", or their id if that settles nothing. The order of the items plays no part.
 */
export function withUniqueNames<Item extends { id: string; name: string }>(
  items: readonly Item[],
  hintOf: (item: Item) => string = ({ id }) => id.slice(0, 8),
): Item[] {
  const cleaned = items.map((item) => ({ ...item, name: cleanName(item.name, item.id) }));
  const hinted = renameShared(cleaned, hintOf);
  return renameShared(hinted, ({ id }) => id);
}

function renameShared<Item extends { name: string }>(
  items: Item[],
  hintOf: (item: Item) => string,
): Item[] {
  const byName = groupBy(items, ({ name }) => name);
  const short = (text: string) => printable(text, MAX_SHARED_NAME_LENGTH);
  return items.map((item) =>
    byName.get(item.name)?.length === 1
      ? item
      : { ...item, name: `${short(item.name)} (${short(hintOf(item))})` },
  );
}
