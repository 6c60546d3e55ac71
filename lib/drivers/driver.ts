import type { OperationKind } from '@/lib/model/operation';
import type { Vm } from '@/lib/model/vm';

export interface Command {
  operationId: string;
  kind: OperationKind;
  /** For a start or migration, `vm.claim` is where it is to go. */
  vm: Vm;
}

export type Observation =
  | { state: 'running'; progress: number }
  | { state: 'succeeded' | 'cancelled' }
  | { state: 'failed'; error: string };

/** A cloud. Never call one inside a transaction. */
export interface Driver {
  /** Called at most once for an operation. Returning means accepted, not done. */
  send(command: Command): Promise<void>;
  /** What became of a command, which may never have arrived. */
  observe(command: Command): Promise<Observation>;
  /** Asks for a migration to stop. `observe` tells whether it did. */
  abort(command: Command): Promise<void>;
}
