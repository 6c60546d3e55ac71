import { propertyOf } from '@/lib/model/collections';
import type { Domain } from '@/lib/model/domain';
import { HeadroomError } from '@/lib/model/errors';
import type { HostStatus, RequestedStatus } from '@/lib/model/host';
import { REFUSAL_SCOPES, type RefusalScope } from '@/lib/model/refused-move';
import type { VmStepKind } from '@/lib/model/steps';
import type { Vm } from '@/lib/model/vm';

/** What Headroom decides where there is no cloud to do so. */
export interface Tuning {
  /** For the VM at its claim. Null if it is to have no pins. */
  domain: Domain | null;
  /** Of the other VMs on that host, by `cloudId`. */
  sharesOfOthers: Record<string, number | null | undefined>;
  /** Those that are out of service, and may be silent. */
  closedHosts: string[];
  mayCopyDisks: boolean;
}

export interface Command {
  operationId: string;
  kind: VmStepKind;
  /**
   * For a start or migration, `vm.claim` is where it is to go. A start creates a VM that has no
   * `cloudId`.
   */
  vm: Vm;
  /** For a migration, or a resize on libvirt: the VM is stopped, or is to be shut down for it. */
  cold: boolean;
  /** For a migration: the other members of the VM's affinity group on its host go with it. */
  withGroup?: boolean;
  /** For an evacuation: when the VM's host was confirmed to be off. */
  fencedAt?: Date;
  tuning?: Tuning;
  /** When "sending" was recorded, which is before the cloud can have heard of it. */
  sentAt: Date;
  /** What `send` returned. Null if it has not, as after a crash. */
  receipt: string | null;
}

/** What a cloud says of a VM, read after a command has ended. */
export type VmReport = Pick<Vm, 'state' | 'placement' | 'cloudId' | 'cloudState' | 'domain'>;

export type Observation =
  | { state: 'running'; progress: number }
  /** Without a report, the VM is as the command was to leave it. */
  | { state: 'succeeded'; report?: VmReport; note?: string }
  /** Without a report, the VM is as it was. So it is after a failure. */
  | { state: 'cancelled'; report?: VmReport }
  /** With `refusal`, the cloud turned a migration down before anything moved. */
  | { state: 'failed'; error: string; report?: VmReport; refusal?: RefusalScope }
  /** The cloud answers, but what it says settles nothing. */
  | { state: 'unknown'; error: string };

/** What `send` throws when the cloud turns a migration down for what it is. */
export class MoveRefused extends HeadroomError {
  constructor(
    message: string,
    readonly refusal: RefusalScope,
  ) {
    super('conflict', message);
  }
}

/** By its field, since Next and the jobs each have their own copy of the class. */
export function refusalIn(error: unknown): RefusalScope | undefined {
  return REFUSAL_SCOPES.find((scope) => scope === propertyOf(error, 'refusal'));
}

/**
 * Acts on a cloud. Never call one inside a transaction.
 *
 * A `HeadroomError` means that the cloud refused and did nothing. After any other error, such as
 * a time-out, it may have acted.
 */
export interface Driver {
  /** Why the cloud would refuse a command now that it will take shortly, or null. Asked before `send`. */
  whyWait?(command: Command): Promise<string | null>;
  /** Called at most once for an operation. Returning means accepted, not done. Gives a receipt. */
  send(command: Command): Promise<string | null>;
  /** What became of a command, which may never have arrived. Called again until it has ended. */
  observe(command: Command): Promise<Observation>;
  /** Asks for a migration to stop, and may be repeated. `observe` tells whether it did. */
  abort(command: Command): Promise<void>;
  /**
   * May be repeated. Gives the status now in force, which can differ: a host that someone else
   * disabled stays theirs, and oVirt has no maintenance for a host that runs VMs.
   * `reason` is the operator's text for the host's maintenance, in place of Headroom's own mark.
   */
  setHostStatus(host: string, status: RequestedStatus, reason?: string): Promise<HostStatus>;
  /** Whether the host is up, and has been heard from since then. A cloud is slow to notice a silence. */
  answersSince(host: string, since: Date): Promise<boolean>;
  /** Has the power webhook switch a host off, and throws unless the reply says that it is. */
  fence?(host: string): Promise<void>;
}
