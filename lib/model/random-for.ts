import { type Random, seededRandom } from './random';

/** A sequence that belongs to one key, whatever else is drawn and in whatever order. */
export function randomFor(key: string): Random {
  // FNV-1a.
  let seed = 0x811c9dc5;
  for (const character of key) seed = Math.imul(seed ^ character.charCodeAt(0), 0x01000193);
  return seededRandom(seed);
}
