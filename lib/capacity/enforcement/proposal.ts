import { type CloudChange, FORMER_SPEC_PREFIX } from '@/lib/model/enforcement';
import type { Metadata } from '@/lib/model/fields';
import type { Flavor } from '@/lib/model/flavor';
import type { Vm } from '@/lib/model/vm';
import type { RatioName } from '@/lib/scheduler/ratios';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';

/** A cluster as it was read. The state needs no VMs, which spares a sync the work of counting them. */
export interface Subject {
  state: ClusterState;
  vms: readonly Vm[];
}

/** What a person has decided about a rule. */
export interface Decision {
  undo: boolean;
  /** A read has shown it in the cloud since it was decided. */
  wasSeen?: boolean;
  /** The hosts for each class that has no aggregate yet. */
  classHosts: Record<string, string[]>;
  /** Each ratio that Headroom has changed, as it was before. */
  formerRatios: { host: string; ratio: RatioName; value: number }[];
}

export const TO_ENFORCE: Decision = { undo: false, classHosts: {}, formerRatios: [] };

export interface Proposal {
  /** Why there is nothing to enforce, or null. What is left of the rule is then taken away. */
  lack: string | null;
  /** In an order in which no boot is refused in between that the rule would allow. */
  changes: CloudChange[];
  /** The VMs that have their own copy of a flavor from before the rule. */
  olderVms: Vm[];
  /** The VMs that still ask for something which no flavor does. */
  askingVms: Vm[];
}

/** Those that Placement knows. */
export function hostsWithProvider({
  hosts,
}: ClusterState): { host: HostState; at: { host: string; providerId: string } }[] {
  return hosts.flatMap((host) =>
    host.spec.provider ? { host, at: { host: host.name, providerId: host.spec.provider.id } } : [],
  );
}

/** The names that flavors ask for with keys such as `resources:NAME`, of those that begin with `prefix`. */
export function namesAskedBy(
  flavors: Iterable<Flavor>,
  scope: 'resources' | 'trait',
  prefix: string,
): Set<string> {
  const keys = [...new Set(flavors)].flatMap(({ extraSpecs }) => Object.keys(extraSpecs));
  return new Set(
    keys
      .filter((key) => key.startsWith(`${scope}:${prefix}`))
      .map((key) => key.slice(scope.length + 1)),
  );
}

const UNSET = 'unset';

interface WantedSpecs {
  /** Of the keys that begin so, the flavor is to have exactly `own`. */
  prefix: string;
  own: Metadata;
  /** Nova's own keys. One without a value goes back to what it was. */
  borrowed?: Record<string, number | undefined>;
}

export function specChanges(
  flavor: Flavor,
  { prefix, own, borrowed = {} }: WantedSpecs,
): CloudChange[] {
  const { extraSpecs: now, cloudId: flavorId } = flavor;
  const wanted: Record<string, string | null> = { ...own };
  for (const key of Object.keys(now)) if (key.startsWith(prefix)) wanted[key] ??= null;
  for (const [key, value] of Object.entries(borrowed)) {
    const former = now[FORMER_SPEC_PREFIX + key];
    if (value !== undefined && now[key] !== String(value)) {
      wanted[FORMER_SPEC_PREFIX + key] = former ?? now[key] ?? UNSET;
      wanted[key] = String(value);
    } else if (value === undefined && former !== undefined) {
      wanted[key] = former === UNSET ? null : former;
      wanted[FORMER_SPEC_PREFIX + key] = null;
    }
  }
  const specs = Object.entries(wanted)
    .map(([key, after]) => ({ key, before: now[key] ?? null, after }))
    .filter(({ before, after }) => before !== after);
  return flavorId && specs.length > 0
    ? [{ kind: 'specs', flavor: flavor.name, flavorId, specs }]
    : [];
}
