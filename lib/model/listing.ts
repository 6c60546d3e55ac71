import { compareNames } from './collections';
import type { Listing, ListQuery } from './paging';

/** Every row that matches the search, in the order asked for. */
export function matchingRows<Row>(all: Row[], query: ListQuery, listing: Listing<Row>): Row[] {
  const words = query.search.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (row: Row) => {
    const text = listing.text(row).toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const rows = words.length === 0 ? all : all.filter(matches);

  const keyOf = Object.hasOwn(listing.sortBy, query.sort) ? listing.sortBy[query.sort] : undefined;
  if (!keyOf) return rows;
  const direction = query.descending ? -1 : 1;
  return rows
    .map((row) => ({ row, key: keyOf(row) }))
    .sort((a, b) => direction * compareKeys(a.key, b.key))
    .map(({ row }) => row);
}

function compareKeys(a: string | number, b: string | number): number {
  return typeof a === 'number' && typeof b === 'number'
    ? a - b
    : compareNames(String(a), String(b));
}
