import { writeNovaConf } from '@/lib/formats/nova-conf-writer';
import { itemAt, pick, stated } from '@/lib/model/collections';
import { type Consent, requireConsent } from '@/lib/model/consent';
import { invalid, parseInput } from '@/lib/model/errors';
import { type Host, hostSchema, OWN_HOST_RECORDS, withStatus } from '@/lib/model/host';
import { afterEdit } from '@/lib/model/measured';
import { withPinsKnown } from '@/lib/model/partly-known';
import type { PlatformFacts } from '@/lib/model/platforms';
import type { Actor } from '@/lib/model/user';
import { actOnHost } from '../operations/acts';
import { refuseToReopen } from '../plans/in-progress';
import { changeCluster } from '../store/cluster-change';
import { checkRevision, deleteUnused, saveAndAudit } from './catalog';
import { type CloudEdit, differs, openstack } from './cloud-commands';
import { effectOfEdit, guardEdit, replaceByName, withoutName } from './guard';
import { refuseSyncedEdit } from './synced';

export function saveHost(
  actor: Actor,
  cluster: string,
  input: unknown,
  revision: number | null,
  consent?: Consent,
): Promise<Host> {
  return changeCluster(actor, 'configure', { name: cluster }, async (change) => {
    const entered = parseInput(hostSchema, input);
    const stored = await checkRevision(change, 'hosts', entered.name, revision);
    const edited = { ...afterEdit(stored, entered) };
    for (const record of OWN_HOST_RECORDS) delete edited[record];
    const kept = withStatus(
      { ...edited, ...(stored && stated(pick(stored, OWN_HOST_RECORDS))) },
      edited.status,
    );
    const host = itemAt(withPinsKnown([kept], change.state.vms.values()), 0);
    refuseSyncedEdit(change, hostEdit(change.state.platform, stored, host));
    await refuseToReopen(change.tx, change, host.name, host.status);
    checkPlacementNames(host.traits, 'traits');
    checkPlacementNames(Object.keys(host.resources), 'resources');
    const edit = { hosts: replaceByName(change.state.catalog.hosts, [host]) };
    // A new split comes first, and the repins that apply it after.
    const mayBreakVms =
      !change.state.platform.hasScheduler && stored !== undefined && differs(stored, host, SETS);
    requireConsent(effectOfEdit(change, edit, { mayBreakVms }), consent);
    if (stored && stored.status !== host.status) {
      const title = `Set the status of ${host.name} to ${host.status}`;
      change.acts.push(actOnHost(change.state, host.name, host.status, title));
    }
    await saveAndAudit(change, 'hosts', host, !stored);
    return host;
  });
}

function checkPlacementNames(names: string[], field: string): void {
  const wrong = names.find((name) => !/^[A-Z0-9_]+$/.test(name));
  if (wrong)
    throw invalid(`${field}: "${wrong}" may hold only capitals, digits and underscores.`, field);
}

export function deleteHost(actor: Actor, cluster: string, name: string): Promise<void> {
  return changeCluster(actor, 'configure', { name: cluster }, async (change) => {
    refuseSyncedEdit(change, WHICH_HOSTS);
    await deleteUnused(
      change,
      'hosts',
      name,
      (vm) => vm.placement?.host === name || vm.claim?.host === name,
    );
    guardEdit(change, { hosts: withoutName(change.state.catalog.hosts, name) });
    const aggregates = change.state.host(name).profile.aggregates.map((aggregate) => ({
      ...aggregate,
      hosts: aggregate.hosts.filter((host) => host !== name),
    }));
    await change.saveItems('aggregates', aggregates);
  });
}

const WHICH_HOSTS: CloudEdit = { what: 'which hosts exist', lines: [], isOnHosts: true };

const SYNCED: (keyof Host)[] = [
  'status',
  'cpuRatio',
  'ramRatio',
  'diskRatio',
  'diskGiB',
  'reservedCpus',
  'reservedMemoryMiB',
  'reservedDiskGiB',
  'traits',
  'resources',
];
const SETS: (keyof Host)[] = ['dedicatedSet', 'sharedSet'];

/**
 * Nova does not tell a host's layout, so entering one, with its CPU sets, only informs Headroom.
 * Changing the sets alone is a wish to configure the host.
 */
function hostEdit(
  platform: PlatformFacts,
  before: Host | undefined,
  after: Host,
): CloudEdit | null {
  if (!before) return WHICH_HOSTS;
  if (!platform.hasScheduler) {
    const what = "a host's layout, and whether it answers";
    return differs(before, after, ['cells', 'status'])
      ? { what, lines: [], isOnHosts: true }
      : null;
  }
  const describesLayout = !platform.reportsLayouts && differs(before, after, ['cells']);
  const synced: (keyof Host)[] = describesLayout ? SYNCED : [...SYNCED, ...SETS, 'cells'];
  if (!differs(before, after, synced)) return null;
  return {
    what: "a host's status, CPU sets, ratios, reserves and traits",
    lines: [...confLines(before, after), ...commands(before, after)],
  };
}

function confLines(before: Host, after: Host): string[] {
  const unchanged = new Set(writeNovaConf(before).split('\n'));
  const sections = writeNovaConf(after)
    .split('\n\n')
    .map((section) =>
      section.split('\n').filter((line) => line.startsWith('[') || !unchanged.has(line)),
    )
    .filter((lines) => lines.length > 1);
  if (sections.length === 0) return [];
  const heading = `# In nova.conf on ${after.name}. Restart nova-compute, and import the file here.`;
  return [heading, ...sections.flat()];
}

function commands(before: Host, after: Host): string[] {
  const lines: string[] = [];
  if (before.status !== after.status) {
    const command = `compute service set ${after.status === 'enabled' ? '--enable' : '--disable'}`;
    lines.push(openstack(command, [], after.name, 'nova-compute'));
  }
  if (differs(before, after, ['traits', 'resources']))
    lines.push(`# PROVIDER is the id of ${after.name} in: openstack resource provider list`);
  if (differs(before, after, ['traits'])) {
    const traits = after.traits.map((trait): [string, string] => ['trait', trait]);
    lines.push(openstack('resource provider trait set', traits, 'PROVIDER'));
  }
  for (const name of Object.keys({ ...before.resources, ...after.resources })) {
    const total = after.resources[name];
    if (total === before.resources[name]) continue;
    lines.push(
      total
        ? openstack('resource provider inventory class set', [['total', total]], 'PROVIDER', name)
        : openstack('resource provider inventory delete', [['resource-class', name]], 'PROVIDER'),
    );
  }
  return lines;
}
