import { quote } from 'shell-quote';
import type { Aggregate, Group, Project } from '@/lib/model/cluster';
import { canonicalJson } from '@/lib/model/collections';
import type { Metadata } from '@/lib/model/fields';
import type { Flavor } from '@/lib/model/flavor';
import type { OwnedVmOption, PlatformFacts } from '@/lib/model/platforms';
import type { Vm } from '@/lib/model/vm';

/* Each function takes an item before and after an edit, and gives null if no synced field changed. */

export interface CloudEdit {
  /** Completes "The cloud decides …". */
  what: string;
  /** The `openstack` commands or nova.conf lines that make the change. There may be none. */
  lines: string[];
  /** It is no record of a scheduler's, so plain libvirt hosts decide it too. */
  isOnHosts?: boolean;
}

/** Quotes whatever a user typed. Options are ours, as is the `--` that ends them. */
export function openstack(
  command: string,
  options: [string, string | number][],
  ...names: string[]
): string {
  const given = options.map(([option, value]) => `--${option}=${quoted(String(value))}`);
  const fence = names.some((name) => name.startsWith('-')) ? ['--'] : [];
  return ['openstack', command, ...given, ...fence, ...names.map(quoted)].join(' ');
}

export function quoted(text: string): string {
  return /^[\w.,:=/-]+$/.test(text) ? text : quote([text]);
}

export function differs<Item>(before: Item, after: Item, keys: (keyof Item)[]): boolean {
  return keys.some((key) => canonicalJson(before[key]) !== canonicalJson(after[key]));
}

export function propertyCommands(
  noun: string,
  name: string,
  before: Metadata,
  after: Metadata,
): string[] {
  const property = (text: string): [string, string] => ['property', text];
  const set = Object.entries(after)
    .filter(([key, value]) => before[key] !== value)
    .map(([key, value]) => property(`${key}=${value}`));
  const unset = Object.keys(before)
    .filter((key) => !Object.hasOwn(after, key))
    .map(property);
  return [
    ...(set.length > 0 ? [openstack(`${noun} set`, set, name)] : []),
    ...(unset.length > 0 ? [openstack(`${noun} unset`, unset, name)] : []),
  ];
}

export function deletion(
  noun: string,
  { name, cloudId }: { name: string; cloudId?: string },
): CloudEdit {
  return {
    what: `which ${noun}s exist`,
    lines: [openstack(`${noun} delete`, [], cloudId ?? name)],
  };
}

export function flavorEdit(before: Flavor | undefined, after: Flavor): CloudEdit | null {
  const { name, vcpus, memoryMiB, diskGiB, ephemeralGiB } = after;
  const isNewSize =
    !before ||
    !before.projects !== !after.projects ||
    differs(before, after, ['vcpus', 'memoryMiB', 'diskGiB', 'ephemeralGiB']);
  const size = Object.entries({ vcpus, ram: memoryMiB, disk: diskGiB, ephemeral: ephemeralGiB });
  const create = after.projects ? 'flavor create --private' : 'flavor create';
  const lines = isNewSize
    ? [
        // Nova cannot resize a flavor.
        ...(before ? deletion('flavor', before).lines : []),
        openstack(create, size, name),
        ...(after.projects ?? []).map((project) =>
          openstack('flavor set', [['project', project]], name),
        ),
        ...propertyCommands('flavor', name, {}, after.extraSpecs),
      ]
    : [
        ...accessCommands(before, after),
        ...propertyCommands('flavor', name, before.extraSpecs, after.extraSpecs),
      ];
  return lines.length > 0 ? { what: 'its flavors', lines } : null;
}

function accessCommands(before: Flavor, after: Flavor): string[] {
  const commands = (verb: string, from: Flavor, without: Flavor) =>
    (from.projects ?? [])
      .filter((project) => !without.projects?.includes(project))
      .map((project) => openstack(`flavor ${verb}`, [['project', project]], after.name));
  return [...commands('set', after, before), ...commands('unset', before, after)];
}

export function membershipChange(before: Aggregate | undefined, after: Aggregate) {
  const [were, are] = [new Set(before?.hosts), new Set(after.hosts)];
  return {
    add: [...are].filter((host) => !were.has(host)),
    remove: [...were].filter((host) => !are.has(host)),
  };
}

export function aggregateEdit(before: Aggregate | undefined, after: Aggregate): CloudEdit | null {
  const { name } = after;
  const { add, remove } = membershipChange(before, after);
  const lines = [
    ...(before ? [] : [openstack('aggregate create', [], name)]),
    ...propertyCommands('aggregate', name, before?.metadata ?? {}, after.metadata),
    ...remove.map((host) => openstack('aggregate remove host', [], name, host)),
    ...add.map((host) => openstack('aggregate add host', [], name, host)),
  ];
  return lines.length > 0 ? { what: 'which aggregates exist, and their metadata', lines } : null;
}

export function groupEdit(before: Group | undefined, after: Group): CloudEdit | null {
  if (before && !differs(before, after, ['policy', 'maxPerHost'])) return null;
  if (before) return { what: "a server group's policy", lines: [] };
  const options: [string, string][] = [['policy', after.policy]];
  if (after.policy === 'anti-affinity' && after.maxPerHost > 1)
    options.push(['rule', `max_server_per_host=${after.maxPerHost}`]);
  const command = '--os-compute-api-version 2.64 server group create';
  return { what: 'which server groups exist', lines: [openstack(command, options, after.name)] };
}

const NOVA_QUOTAS = { vms: 'instances', vcpus: 'cores', memoryMiB: 'ram' } as const;
const NO_LIMIT = -1;

export function projectEdit(
  platform: PlatformFacts,
  before: Project | undefined,
  after: Project,
): CloudEdit | null {
  const { name, description, quota } = after;
  const limits = platform.ownsQuotas
    .filter((key) => quota[key] !== before?.quota[key])
    .map((key): [string, number] => [NOVA_QUOTAS[key], quota[key] ?? NO_LIMIT]);
  const target = before?.cloudId ?? name;
  const lines: string[] = [];
  if (description !== before?.description)
    lines.push(
      openstack(before ? 'project set' : 'project create', [['description', description]], target),
    );
  if (limits.length > 0) lines.push(openstack('quota set', limits, target));
  return lines.length > 0 ? { what: 'its projects and their quotas', lines } : null;
}

const VM_OPTIONS: Record<OwnedVmOption, string> = {
  hostAffinity: "a VM's host affinity",
  highlyAvailable: 'whether a VM is highly available',
  publicIp: 'whether a VM has a public address',
};

export function vmEdit(platform: PlatformFacts, before: Vm, after: Vm): CloudEdit | null {
  if (platform.hasScheduler && differs(before, after, ['project', 'group', 'zone']))
    return { what: "a VM's project, server group and zone", lines: [] };
  const owned = platform.ownsVmOptions.find((key) => differs(before, after, [key]));
  if (owned) return { what: VM_OPTIONS[owned], lines: [] };
  if (before.name === after.name) return null;
  const rename = openstack('server set', [['name', after.name]], before.cloudId ?? before.name);
  return { what: "a VM's name", lines: [rename], isOnHosts: true };
}
