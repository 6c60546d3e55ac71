export function sum<T>(items: Iterable<T>, amount: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += amount(item);
  return total;
}

/** The numbers from `start` up to, but not including, `end`. */
export function range(start: number, end: number): number[] {
  return Array.from({ length: Math.max(0, end - start) }, (_, offset) => start + offset);
}

/** The items in order, in slices of at most `size`. */
export function slicesOf<T>(items: readonly T[], size: number): T[][] {
  return range(0, Math.ceil(items.length / size)).map((index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The value under `key`, which `create` makes the first time that it is asked for. */
export function cached<Key, Value>(
  values: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  create: (key: Key) => NoInfer<Value>,
): Value {
  const known = values.get(key);
  if (known !== undefined) return known;
  const value = create(key);
  values.set(key, value);
  return value;
}

export function nameOf({ name }: { name: string }): string {
  return name;
}

export function byName<T extends { name: string }>(items: Iterable<T>): Map<string, T> {
  return new Map(Array.from(items, (item) => [item.name, item]));
}

export function firstDuplicate<T>(items: Iterable<T>): T | undefined {
  const seen = new Set<T>();
  for (const item of items) {
    if (seen.has(item)) return item;
    seen.add(item);
  }
  return undefined;
}

/** Adds to a count. Zeros are dropped, so that undoing a change restores the map exactly. */
export function addCount<Key>(counts: Map<Key, number>, key: Key, change: number): void {
  const count = (counts.get(key) ?? 0) + change;
  if (count === 0) counts.delete(key);
  else counts.set(key, count);
}

/** Reads a key that a user chose, which may be `constructor` or the like. */
export function ownValue<T>(record: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

export function propertyOf(value: unknown, key: string): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined;
}

/** The item at `index`, where the caller knows that there is one. */
export function itemAt<T>(items: ArrayLike<T>, index: number): T {
  const item = items[index];
  if (item === undefined) throw new RangeError(`No item at index ${index} of ${items.length}`);
  return item;
}

/** Orders names as people count: `cmp-2` before `cmp-10`. */
export const compareNames: (a: string, b: string) => number = new Intl.Collator('en', {
  numeric: true,
}).compare;

/** JSON with sorted keys: equal values give equal text, whatever order the database returns. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) => {
    if (item === null || typeof item !== 'object' || Array.isArray(item)) return item;
    return Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

/** Equal in content. Most that are compared are the very same object, and need no text. */
export function isSame(first: unknown, second: unknown): boolean {
  return first === second || canonicalJson(first) === canonicalJson(second);
}

export function pick<T, Key extends keyof T>(item: T, keys: readonly Key[]): Pick<T, Key> {
  return Object.fromEntries(keys.map((key) => [key, item[key]])) as Pick<T, Key>;
}

/** The fields that have a value, to spread over what was known before. */
export function stated<Fields extends object>(fields: Fields): Partial<Fields> {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries) as Partial<Fields>;
}

/** Of 32 bits. It tells texts apart, and hides nothing. */
export function checksum(text: string): number {
  let total = 0;
  for (const letter of text) total = (Math.imul(total, 31) + (letter.codePointAt(0) ?? 0)) >>> 0;
  return total;
}
