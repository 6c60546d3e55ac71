import type { Snapshot } from '@/lib/model/snapshot';
import type { DomainReport } from './domain/read';
import type { NovaConf } from './nova-conf/options';
import type { NovaRows } from './nova-database/rows';
import type { Table } from './table/kinds';
import type { Topology } from './topology/topology';

/** What one file holds. `file` is its name, for messages. */
export type Reading =
  | { kind: 'snapshot'; file: string; snapshot: Snapshot }
  | { kind: 'topology'; file: string; topology: Topology }
  | { kind: 'nova-conf'; file: string; conf: NovaConf }
  | { kind: 'domain'; file: string; domain: DomainReport; xml: string }
  | { kind: 'nova-rows'; file: string; rows: NovaRows }
  | { kind: 'tables'; file: string; tables: Table[] };

export type ReadingOf<Kind extends Reading['kind']> = Extract<Reading, { kind: Kind }>;

export function ofKind<Kind extends Reading['kind']>(readings: Reading[], kind: Kind) {
  return readings.filter((reading): reading is ReadingOf<Kind> => reading.kind === kind);
}

export interface InputFile {
  /** With its folders, which may name the host that it is from. */
  name: string;
  bytes: Uint8Array;
}
