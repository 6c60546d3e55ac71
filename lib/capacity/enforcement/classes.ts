import type { Aggregate } from '@/lib/model/cluster';
import { CLASS_PREFIX, type CloudChange, ownName } from '@/lib/model/enforcement';
import { conflict } from '@/lib/model/errors';
import type { Metadata } from '@/lib/model/fields';
import type { Flavor } from '@/lib/model/flavor';
import type { FlavorClass } from '@/lib/model/flavor-class';
import type { Vm } from '@/lib/model/vm';
import { classOf } from '@/lib/scheduler/admission';
import { RATIO_KEYS } from '@/lib/scheduler/ratios';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import {
  type Decision,
  hostsWithProvider,
  namesAskedBy,
  type Proposal,
  type Subject,
  specChanges,
} from './proposal';

const CLASS_KEY = 'flavor_class';
/** On an aggregate that Headroom has made, and that undoing deletes. */
const MADE_KEY = 'headroom:made_for';
/** On each host that is set aside for some class. The flavors of the other classes forbid it. */
const SET_ASIDE = `${CLASS_PREFIX}_SET_ASIDE`;
/** The flavor text advises against overcommitting these. */
const OPTIMISED_CLASSES = ['compute', 'memory'];

const DISK_SPECS = { iops: 'quota:disk_total_iops_sec', bytes: 'quota:disk_total_bytes_sec' };

/** The classes that have flavors, and no hosts of their own. */
export function classesWithoutHosts(state: ClusterState): string[] {
  const served = new Set(
    state.hosts.flatMap(({ profile }) => [...(profile.values.get(CLASS_KEY) ?? [])]),
  );
  return [...new Set(state.catalog.flavors.map((flavor) => flavor.class))].filter(
    (name) => !served.has(name),
  );
}

/** Traits need no filter in Nova's scheduler, and so hold whatever its settings are. */
export function proposeClasses({ state, vms }: Subject, { undo, classHosts }: Decision): Proposal {
  const { flavors, aggregates } = state.catalog;
  const added = undo ? [] : newAggregates(state, classHosts);
  const classesOn = ({ name, profile }: HostState): string[] =>
    undo
      ? []
      : [
          ...(profile.values.get(CLASS_KEY) ?? []),
          ...added
            .filter(({ hosts }) => hosts.includes(name))
            .map(({ metadata }) => metadata[CLASS_KEY] ?? ''),
        ];
  const served = new Set(state.hosts.flatMap(classesOn));

  function traitSpecsOf(flavor: Flavor): Metadata {
    if (served.has(flavor.class))
      return { [`trait:${ownName(CLASS_PREFIX, flavor.class)}`]: 'required' };
    return served.size > 0 ? { [`trait:${SET_ASIDE}`]: 'forbidden' } : {};
  }

  const inForce = new Set([
    ...Array.from(served, (name) => ownName(CLASS_PREFIX, name)),
    SET_ASIDE,
  ]);
  // A VM goes on requiring the trait of its copy, so every host has that while any does.
  const lifted = [
    ...namesAskedBy([...flavors, ...vms.map(({ flavor }) => flavor)], 'trait', CLASS_PREFIX),
  ].filter((name) => !inForce.has(name));
  const traits = hostsWithProvider(state).flatMap(({ host, at }): CloudChange[] => {
    const own = classesOn(host).map((name) => ownName(CLASS_PREFIX, name));
    const wanted = new Set([...own, ...(own.length > 0 ? [SET_ASIDE] : []), ...lifted]);
    const { traits: present } = host.spec;
    const add = [...wanted].filter((name) => !present.includes(name));
    const remove = present.filter((name) => name.startsWith(CLASS_PREFIX) && !wanted.has(name));
    const isUpkeep = add.length === 0 && !remove.some((name) => inForce.has(name));
    const kept = present.filter((name) => !remove.includes(name));
    return add.length + remove.length > 0
      ? [{ kind: 'traits', ...at, kept, add, remove, isUpkeep }]
      : [];
  });

  const specs = flavors.flatMap((flavor) =>
    specChanges(flavor, {
      prefix: `trait:${CLASS_PREFIX}`,
      own: traitSpecsOf(flavor),
      borrowed: diskLimitsOf(flavor, undo ? {} : classOf(state, flavor.class)),
    }),
  );
  const deleted = undo ? aggregates.filter(({ metadata }) => metadata[MADE_KEY]) : [];
  const hasLimits = state.settings.flavorClasses.some(
    (each) => each.diskIops || each.diskMiBPerSecond,
  );
  const isOlder = ({ flavor }: Vm) =>
    Object.keys(traitSpecsOf(flavor)).some((key) => !(key in flavor.extraSpecs));
  return {
    lack: undo || served.size > 0 || hasLimits ? null : 'No class has hosts of its own yet.',
    changes: [
      ...added.map((aggregate): CloudChange => ({ kind: 'add-aggregate', ...aggregate })),
      ...traits,
      ...specs,
      ...deleted.map((aggregate): CloudChange => ({ kind: 'delete-aggregate', ...aggregate })),
    ],
    olderVms: vms.filter((vm) => vm.placement && isOlder(vm)),
    askingVms: vms.filter(({ flavor }) =>
      lifted.some((name) => `trait:${name}` in flavor.extraSpecs),
    ),
  };
}

/** One that was begun and lacks some of its hosts or metadata is made again. */
function newAggregates(state: ClusterState, classHosts: Decision['classHosts']): Aggregate[] {
  return Object.entries(classHosts).flatMap(([flavorClass, hosts]) => {
    const name = `class-${flavorClass.replaceAll(':', '-')}`;
    const ratios = OPTIMISED_CLASSES.includes(flavorClass) && {
      [RATIO_KEYS.cpuRatio]: '1',
      [RATIO_KEYS.ramRatio]: '1',
    };
    const existing = state.catalog.aggregates.find((each) => each.name === name);
    if (
      existing &&
      !existing.metadata[MADE_KEY] &&
      (existing.hosts.length > 0 || Object.keys(existing.metadata).length > 0)
    )
      throw conflict(
        `The cloud has an aggregate named ${name} already. Give it the metadata ${CLASS_KEY}=${flavorClass} instead.`,
      );
    if (hosts.every((host) => existing?.hosts.includes(host))) return [];
    return {
      name,
      hosts,
      metadata: { [CLASS_KEY]: flavorClass, [MADE_KEY]: flavorClass, ...ratios },
    };
  });
}

/** libvirt takes no total beside a limit for reading or writing, so a flavor that has those keeps them. */
function diskLimitsOf(
  { extraSpecs }: Flavor,
  { diskIops, diskMiBPerSecond }: Partial<FlavorClass>,
): Record<string, number | undefined> {
  const unlessSplit = (key: string, value: number | undefined) =>
    ['read', 'write'].some((way) => key.replace('total', way) in extraSpecs) ? undefined : value;
  return {
    [DISK_SPECS.iops]: unlessSplit(DISK_SPECS.iops, diskIops),
    [DISK_SPECS.bytes]: unlessSplit(
      DISK_SPECS.bytes,
      diskMiBPerSecond && diskMiBPerSecond * 1024 ** 2,
    ),
  };
}
