import type { Platform } from './platforms';

/* What pages are told of a connection. These types have no field for a secret. */

export const DEFAULT_SYNC_MINUTES = 5;

/** The `field` of a refusal whose details are configuration, to be shown as it is written. */
export const CONFIGURATION_FIELD = 'configuration';

export interface AccessFacts {
  platform: Platform;
  url: string;
  /** A user, or an application credential. */
  login: string;
  ca: string | null;
  region?: string | null;
  interface?: string;
  image?: string | null;
  network?: string | null;
  /** The rest of a webhook's address often holds a token. */
  webhookOrigin?: string | null;
  /** Nova's database, as its fields were entered. */
  database?: { address: string; user: string; usesTls: boolean; api: string; cells: string };
  /** The engine's own cluster. */
  cluster?: string | null;
  /** Of libvirt, as they were entered. */
  hosts?: string;
  sharedStorage?: string[];
  forceStopSeconds?: number | null;
}

export interface HostKey {
  name: string;
  fingerprint: string;
  hasChanged: boolean;
}

export type LoginFacts = Omit<AccessFacts, 'platform' | 'url' | 'ca'>;

export interface SyncProgress {
  stage: string;
  done: number;
  total: number | null;
}

export interface SyncStatus {
  /** When the last good read began. Null before the first. */
  syncedAt: string | null;
  /** Null unless a sync is waiting or running. */
  progress: SyncProgress | null;
  /** Why the last sync failed. */
  error: string | null;
  /** The last reply was refused because it would have emptied the cluster. */
  awaitsTrust: boolean;
  /** Two syncs in a row did not take place. */
  isOverdue: boolean;
}

export interface ConnectionView {
  facts: AccessFacts;
  /** Why the stored credentials cannot be used, or null if they can. */
  whyLocked: string | null;
  syncMinutes: number;
  fullReadAt: Date | null;
  notes: string[];
  status: SyncStatus;
}
