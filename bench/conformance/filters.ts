import type { Metadata } from '@/lib/model/fields';
import { hostSchema } from '@/lib/model/host';
import { passes, prepareChecks } from '@/lib/scheduler/checks';
import {
  aggregateSpecs,
  tenantIsolation,
  typeAffinity,
} from '@/lib/scheduler/filters/aggregate-metadata';
import { instanceLimit, ioOpsLimit } from '@/lib/scheduler/filters/host-limits';
import { matchRequirement } from '@/lib/scheduler/filters/operators';
import { affinity, antiAffinity } from '@/lib/scheduler/filters/server-groups';
import { DEFAULT_POLICY } from '@/lib/scheduler/presets';
import { newVm, type Request, requestFor } from '@/lib/scheduler/request';
import type { Filter } from '@/lib/scheduler/rule';
import { addMember, GROUP, type NovaGroup, toGroups } from './members';
import { buildState, toAggregates, toFlavor } from './nova-hosts';
import { compare, type Outcome, releaseOf } from './outcome';

interface FilterCase {
  id: string;
  filter: string;
  config?: Record<string, number>;
  host: {
    name?: string;
    aggregates?: Metadata[];
    numInstances?: number;
    ioOps?: number;
    instances?: string[];
  };
  request: {
    extraSpecs?: Metadata;
    project?: string;
    flavorName?: string;
    instance?: string;
    group?: NovaGroup;
  };
  passes: boolean;
}

export interface FilterFile {
  nova: string;
  operators: { id: string; value: string; requirement: string; matches: boolean | object }[];
  cases: FilterCase[];
}

const BY_NOVA_NAME: Record<string, Filter> = {
  AggregateInstanceExtraSpecsFilter: aggregateSpecs,
  AggregateMultiTenancyIsolation: tenantIsolation,
  AggregateNumInstancesFilter: instanceLimit,
  AggregateIoOpsFilter: ioOpsLimit,
  AggregateTypeAffinityFilter: typeAffinity,
  ServerGroupAntiAffinityFilter: antiAffinity,
  ServerGroupAffinityFilter: affinity,
};

export function runFilters(file: FilterFile): Outcome[] {
  const operators = file.operators.map(({ id, value, requirement, matches }) =>
    compare(
      id,
      matchRequirement(value, requirement),
      typeof matches === 'object' ? 'unreadable' : matches,
    ),
  );
  const cases = file.cases.map((each) =>
    compare(each.id, hostPasses(each, releaseOf(file)), each.passes),
  );
  return [...operators, ...cases];
}

function hostPasses(
  { filter: novaName, config = {}, host, request }: FilterCase,
  novaRelease: number,
): boolean {
  const filter = BY_NOVA_NAME[novaName];
  if (!filter) throw new Error(`No filter is mapped to ${novaName}`);
  const { name = 'host', instances = [] } = host;
  const { group, instance = 'new' } = request;

  const state = buildState({
    hosts: [...new Set([name, ...(group?.hosts ?? [])])].map((each) =>
      hostSchema.parse({ name: each, cells: [{ id: 0, cores: [[0]], memoryMiB: 1024 }] }),
    ),
    aggregates: toAggregates([{ ...host, name }]),
    groups: toGroups(group),
    policy: { ...DEFAULT_POLICY, properties: config },
    novaRelease,
  });

  // Nova's affinity filter reads the group's hosts, and its anti-affinity filter the host's VMs.
  if (filter === affinity) {
    for (const each of group?.hosts ?? []) addMember(state, `member on ${each}`, each);
  } else {
    for (const id of instances) if (group?.members.includes(id)) addMember(state, id, name);
  }
  const target = state.host(name);
  target.used.vms = host.numInstances ?? 0;
  target.used.ioOps = host.ioOps ?? 0;

  const plain = toFlavor({ vcpus: 1, memoryMb: 1, extraSpecs: {} }, request.flavorName);
  const wanted: Request = {
    ...requestFor(state, newVm(instance, plain)),
    vm: newVm(
      instance,
      { ...plain, extraSpecs: request.extraSpecs ?? {} },
      { project: request.project ?? '' },
    ),
    group: state.groups.get(GROUP) ?? null,
    sourceHost: filter === antiAffinity && instances.includes(instance) ? name : null,
  };
  return passes(prepareChecks(state, wanted, [filter]), target);
}
