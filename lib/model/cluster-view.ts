import type { ClusterSettings, Policy } from './cluster';
import type { FlavorClass } from './flavor-class';
import type { PlatformFacts } from './platforms';
import type { Snapshot } from './snapshot';

/** A cluster without its VMs, as plain data. All who ask share its lists, so none may change them. */
export interface ClusterView extends Omit<Snapshot, 'cluster' | 'vms' | 'usage'> {
  name: string;
  description: string;
  settings: ClusterSettings;
  /** The one in force, which may be the default. */
  policy: Policy;
  classes: FlavorClass[];
  zones: string[];
  vmCount: number;
  driver: string;
  /** The platform of its real cloud. Null for a simulated cluster. */
  cloud: PlatformFacts | null;
  actionsAllowed: boolean;
  requiresApproval: boolean;
  whyNoActions: string | null;
  changedAt: Date;
  revision: number;
  /** What a form for its settings must send back. */
  settingsRevision: number;
}
