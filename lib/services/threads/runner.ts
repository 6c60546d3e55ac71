import type { EventEmitter } from 'node:events';
import type { PackedSnapshot } from '@/lib/model/packed-snapshot';

export interface RunnerInput {
  /** The bundled file that calls `serveJob`. */
  file: string;
  packed: PackedSnapshot[];
  job: unknown;
  /** The niceness to run at. */
  priority: number;
}

/** A job that has been started away from the main thread. */
export interface Runner {
  /** Emits each `ThreadMessage` as a `message`, and an `error` if the job breaks down. */
  events: EventEmitter;
  askToStop(): void;
  end(): Promise<unknown>;
}
