import type { Snapshot } from '@/lib/model/snapshot';
import type { NovaConf } from './nova-conf/options';
import type { Topology } from './topology/topology';

/** What one file holds. `file` is its name, for messages. */
export type Reading =
  | { kind: 'snapshot'; file: string; snapshot: Snapshot }
  | { kind: 'topology'; file: string; topology: Topology }
  | { kind: 'nova-conf'; file: string; conf: NovaConf };
