import type { CloudHistory, Stay } from '@/lib/model/cloud-history';
import type { Aggregate, ClusterSettings, Policy, Project } from '@/lib/model/cluster';
import type { HostKey } from '@/lib/model/connection-view';
import type { CloudChange } from '@/lib/model/enforcement';
import type { Flavor } from '@/lib/model/flavor';
import type { Snapshot } from '@/lib/model/snapshot';
import type { Vm } from '@/lib/model/vm';
import type { Driver } from './driver';

/** What a cloud reported in one read. A VM's `id` is its `cloudId`. */
export interface CloudPicture extends Omit<Snapshot, 'cluster'> {
  /** False when `vms` holds only those that changed. The other lists are always whole. */
  hasAllVms: boolean;
  /** For a read of changes: the VMs that are gone. */
  deletedVmIds: string[];
  /** VMs that found no host, and were deleted before a read saw them. */
  deletedFailures?: Vm[];
  /** Those that the cloud has told of this time. */
  settings?: Pick<ClusterSettings, 'defaultZone' | 'images' | 'newVmImage'>;
  /** Hosts in maintenance that do not answer. That is expected of one unless VMs still run on it. */
  silentHosts?: string[];
  /** Hosts whose VMs could not be read, and stay as they were last seen. */
  unreadHosts?: string[];
  /** Why each host is disabled that has none of Headroom's marks, and whether it answers. */
  disabledHosts?: { name: string; reason: string; answers: boolean }[];
  /** The operation that created each VM that Headroom made, by the VM's id. */
  createdBy: Record<string, string>;
  /** Given to the next read, so that it asks only for what changed. Null if the cloud cannot. */
  cursor: string | null;
  /** Those that it could be, oldest first: some releases of Nova offer the same API. */
  novaReleases: number[];
  policy: Policy | null;
  /** What was left out or assumed, a sentence each. */
  notes: string[];
}

export interface ReadProgress {
  /** Such as "Reading servers". */
  stage: string;
  done: number;
  total: number | null;
}

export interface Choice {
  id: string;
  name: string;
}

export type ConnectionCheck =
  | {
      ok: true;
      /** Such as "Nova 2.93, 6 hosts, signed in as admin". */
      summary: string;
      /** What the connection's settings can be set to, as far as the cloud lists them. */
      choices: { images?: Choice[]; networks?: Choice[]; clusters?: Choice[] };
    }
  | { ok: false; problem: 'address' | 'certificate' | 'login' | 'rights'; message: string }
  /** The login works, and no sync would until one of these is chosen. */
  | { ok: false; problem: 'choice'; message: string; choices: { clusters: Choice[] } }
  /** Nothing is sent to a host until someone has confirmed its key. */
  | { ok: false; problem: 'host-keys'; message: string; choices: { hostKeys: HostKey[] } };

export interface ProjectChange {
  /** It is created if it has no `cloudId`. */
  project: Project;
  /** Tells the project that an earlier try created from another of its name. */
  mark: string;
  setsQuota: boolean;
  /** The private flavors that it is to have, and not to have. */
  allow: Flavor[];
  deny: Flavor[];
}

/** Every call may be repeated. */
export interface CatalogWriter {
  saveFlavor(flavor: Flavor): Promise<void>;
  deleteFlavor(flavor: Flavor): Promise<void>;
  /** Gives the project's id in the cloud. */
  saveProject(change: ProjectChange): Promise<string>;
  /** Adds and removes only the named hosts, so that it undoes nobody else's change. */
  changeMembers(aggregate: Aggregate, change: { add: string[]; remove: string[] }): Promise<void>;
  apply(change: CloudChange): Promise<void>;
  /** Deletes the resource classes and traits whose names begin so, unless they are in use. */
  forgetNames(prefix: string): Promise<void>;
}

/** What a cloud has on record of the requests about its VMs, whoever made them. */
export interface Records {
  /** The cloud's id of the VM that has this id, or that a recent request with this id was about. */
  findVm(id: string): Promise<string | null>;
  /** Null for a VM that the cloud does not have. */
  historyOf(cloudId: string): Promise<CloudHistory | null>;
  /** At least the VMs that were created or deleted since then, and had a host. */
  listStays(since: Date): Promise<Stay[]>;
}

/** A real cloud. No message or error of its holds a secret. */
export interface Cloud extends Driver {
  check(): Promise<ConnectionCheck>;
  /** All or nothing: it throws rather than give part of a picture. */
  read(cursor: string | null, onProgress?: (progress: ReadProgress) => void): Promise<CloudPicture>;
  /** Null for a cloud that keeps no record of requests. */
  readonly records: Records | null;
  /** Null for a cloud that has no flavors or aggregates of its own. */
  readonly catalog: CatalogWriter | null;
  /** Ends its network connections. */
  close(): Promise<void>;
}
