import type { Group } from '@/lib/model/cluster';
import { compareNames } from '@/lib/model/collections';
import type { Vm } from '@/lib/model/vm';
import { withUniqueNames } from '../clean-text';
import { route } from '../http/replies';
import type { Reading } from '../reading';
import type { Engine } from './engine';
import {
  type AffinityRule,
  affinityGroupSchema,
  type EngineCluster,
  idsOf,
  labelSchema,
  listOf,
} from './schemas';

/** An affinity group with its labels resolved, or a label that is a rule in itself. */
export interface AffinitySet {
  id: string;
  name: string;
  priority: number;
  vms: string[];
  hosts: string[];
  amongVms?: AffinityRule;
  toHosts?: AffinityRule;
}

const MUST: AffinityRule = { enabled: true, positive: true, enforcing: true };

export async function readAffinity(
  reading: Reading<Engine>,
  cluster: EngineCluster,
): Promise<AffinitySet[]> {
  const engine = reading.session;
  const membersOf = (path: string, kind: 'vm' | 'host') =>
    engine.get(`${path}/${kind}s`, idsOf(kind));

  const listedLabels = await engine.get('/affinitylabels', listOf('affinity_label', labelSchema));
  const labels = await reading.map('Reading labels', listedLabels, async (label) => {
    const path = route`/affinitylabels/${label.id}`;
    return { ...label, vms: await membersOf(path, 'vm'), hosts: await membersOf(path, 'host') };
  });
  const labelled = (ids: string[], key: 'vms' | 'hosts') =>
    labels.flatMap((label) => (ids.includes(label.id) ? label[key] : []));

  const groupsPath = route`/clusters/${cluster.id}/affinitygroups`;
  const listed = await engine.get(groupsPath, listOf('affinity_group', affinityGroupSchema));
  const groups = await reading.map('Reading groups', withUniqueNames(listed), async (group) => {
    const { id, name, priority, positive, enforcing } = group;
    const path = groupsPath + route`/${id}`;
    const oldRule = positive === undefined ? undefined : { enabled: true, positive, enforcing };
    const amongVms = group.vms_rule ?? oldRule;
    const toHosts = group.hosts_rule?.enabled ? group.hosts_rule : undefined;
    const vms = group.vms ?? (await membersOf(path, 'vm'));
    const hosts = group.hosts ?? (toHosts ? await membersOf(path, 'host') : []);
    const allHosts = [...hosts, ...labelled(group.host_labels, 'hosts')];
    return {
      id,
      name,
      priority,
      vms: [...vms, ...labelled(group.vm_labels, 'vms')],
      hosts: allHosts,
      amongVms: amongVms?.enabled ? amongVms : undefined,
      // The engine skips a rule that names no host.
      toHosts: allHosts.length > 0 ? toHosts : undefined,
    };
  });

  const { major = 4, minor = 4 } = cluster.version ?? {};
  const labelsAreRules = major < 4 || (major === 4 && minor <= 3);
  const ruling = labels.filter(
    (label) => labelsAreRules && label.has_implicit_affinity_group !== false,
  );
  return [...groups, ...ruling.map((label) => ({ ...label, priority: 1, toHosts: MUST }))];
}

export interface Grouping {
  groups: Group[];
  /** By VM id. */
  groupOf: Map<string, string>;
  /** The VMs under a hard rule that we had to drop. */
  fixed: Set<string>;
}

/** Here a VM has one group. Hard rules come first, then high priorities. */
export function chooseGroups(reading: Reading<Engine>, sets: AffinitySet[]): Grouping {
  const grouping: Grouping = { groups: [], groupOf: new Map(), fixed: new Set() };
  const hardness = (set: AffinitySet) => Number(set.amongVms?.enforcing ?? false);
  const ranked = sets.toSorted(
    (a, b) => hardness(b) - hardness(a) || b.priority - a.priority || compareNames(a.name, b.name),
  );
  for (const { id, name, vms, amongVms } of ranked) {
    if (!amongVms) continue;
    if (!vms.some((vm) => grouping.groupOf.has(vm))) {
      const hard = amongVms.positive ? 'affinity' : 'anti-affinity';
      const policy = amongVms.enforcing ? hard : (`soft-${hard}` as const);
      grouping.groups.push({ name, policy, maxPerHost: 1, cloudId: id });
      for (const vm of vms) grouping.groupOf.set(vm, name);
    } else if (amongVms.enforcing) {
      // All of them: any member could otherwise be moved to, or away from, another.
      for (const vm of vms) grouping.fixed.add(vm);
      reading.note(
        'Some enforcing groups share VMs with another, so their VMs are not moved',
        name,
      );
    } else {
      reading.note('Soft groups that share VMs with another group are ignored', name);
    }
  }
  return grouping;
}

export interface HostRule extends Pick<AffinityRule, 'positive' | 'enforcing'> {
  /** By name. */
  hosts: string[];
}

/**
 * A VM's rules as the one that we can hold: the hard ones if it has any, else the soft ones.
 * The list of hosts is empty if they leave no host.
 */
export function mergeHostRules(rules: HostRule[]): Vm['hostAffinity'] {
  const isHard = rules.some((rule) => rule.enforcing);
  const applying = rules.filter((rule) => rule.enforcing === isHard);
  const shunned = new Set(applying.flatMap((rule) => (rule.positive ? [] : rule.hosts)));
  const wanted = applying.filter((rule) => rule.positive).map((rule) => rule.hosts);
  if (wanted.length === 0) {
    if (shunned.size === 0) return null;
    return { rule: isHard ? 'must-not' : 'should-not', hosts: [...shunned].sort(compareNames) };
  }
  const hosts = [...new Set(wanted.flat())].filter(
    (host) => !shunned.has(host) && (!isHard || wanted.every((each) => each.includes(host))),
  );
  if (!isHard && hosts.length === 0) return null;
  return { rule: isHard ? 'must' : 'should', hosts: hosts.sort(compareNames) };
}
