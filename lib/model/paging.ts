import { compareNames } from './collections';

export const PAGE_SIZE = 50;

export interface ListQuery {
  search: string;
  /** A column's key. Empty keeps the list's own order. */
  sort: string;
  descending: boolean;
  /** From 1. */
  page: number;
}

export interface Page<Row> {
  rows: Row[];
  /** How many rows match the search, on all pages. */
  total: number;
  page: number;
}

export interface Listing<Row> {
  /** The text that a search looks through. */
  text(row: Row): string;
  sortBy: Record<string, (row: Row) => string | number>;
}

/** A page past the end, as after a deletion, shows the last one. */
export function clampPage(page: number, total: number): number {
  return Math.max(1, Math.min(page, Math.ceil(total / PAGE_SIZE)));
}

export function pageOf<Row>(all: Row[], query: ListQuery, listing: Listing<Row>): Page<Row> {
  const words = query.search.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (row: Row) => {
    const text = listing.text(row).toLowerCase();
    return words.every((word) => text.includes(word));
  };
  let rows = words.length === 0 ? all : all.filter(matches);

  const keyOf = Object.hasOwn(listing.sortBy, query.sort) ? listing.sortBy[query.sort] : undefined;
  if (keyOf) {
    const direction = query.descending ? -1 : 1;
    rows = rows
      .map((row) => ({ row, key: keyOf(row) }))
      .sort((a, b) => direction * compareKeys(a.key, b.key))
      .map(({ row }) => row);
  }
  const page = clampPage(query.page, rows.length);
  return { rows: rows.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE), total: rows.length, page };
}

function compareKeys(a: string | number, b: string | number): number {
  return typeof a === 'number' && typeof b === 'number'
    ? a - b
    : compareNames(String(a), String(b));
}
