import type { Flavor } from './flavor';

/** Something that was asked of a VM in its cloud, by anyone. */
export interface CloudAction {
  at: string;
  /** In the cloud's word, such as `resize` or `live-migration`. */
  action: string;
  requestId: string;
  /** The user's name, or their id where that cannot be looked up. */
  by: string | null;
  /** Why it failed, or null if it did not. */
  error: string | null;
  /** For a move. A host is null where none was found. */
  move?: { from: string | null; to: string | null; status: string };
}

export interface CloudHistory {
  owner: { name: string; email: string | null };
  /** Newest first. */
  actions: CloudAction[];
  /** How many older ones there are. */
  more: number;
}

const UUID = '[\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12}';
const CLOUD_ID = new RegExp(`(?:req-)?${UUID}`, 'i');

/** The server's id or request id in a text that was pasted from a ticket or a log. */
export function cloudIdIn(text: string): string | null {
  return CLOUD_ID.exec(text)?.[0].toLowerCase() ?? null;
}

export function isRequestId(id: string): boolean {
  return id.startsWith('req-');
}

/** A VM's time in its cloud, in epoch milliseconds, with the host and flavor that it had last. */
export interface Stay {
  host: string;
  flavor: Flavor;
  createdAt: number;
  deletedAt: number | null;
}
