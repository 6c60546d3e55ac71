import { projectSchema } from '@/lib/model/cluster';
import { byName, compareNames, groupBy, itemAt, stated } from '@/lib/model/collections';
import { formatCpuSet } from '@/lib/model/cpu-set';
import { cpusOf, type Host } from '@/lib/model/host';
import { hostOfUnknownSize } from '@/lib/model/partly-known';
import { shapeOf } from '@/lib/model/shape';
import { heldCpus, type Vm } from '@/lib/model/vm';
import { newVm } from '@/lib/scheduler/request';
import { cleanName } from '../clean-text';
import type { CloudPicture, ReadProgress } from '../cloud';
import { adopt } from './adopt';
import { diskFactsOf, disksOf, findPaths } from './disks';
import { type HostReading, readHost } from './hosts';
import { type Copy, inOrder, reportOn } from './report';
import type { Site } from './site';
import type { SshHost } from './ssh';
import { listUuids, sight } from './virsh';

/** libvirt has no projects. */
const PROJECT = 'default';

interface Survey extends HostReading {
  copies: Copy[];
}

const lastReadings = new WeakMap<SshHost, HostReading>();

/** A host with all its domains, or only those that are named. Its layout is read only if a sync has not. */
export async function survey(ssh: SshHost, uuids?: string[]): Promise<Survey> {
  const reading = lastReadings.get(ssh) ?? (await readHost(ssh));
  lastReadings.set(ssh, reading);
  const sightings = await sight(ssh, uuids ?? (await listUuids(ssh)));
  return { ...reading, copies: sightings.map((seen) => ({ ...seen, ...adopt(seen, reading) })) };
}

export async function readPicture(
  site: Site,
  onProgress?: (progress: ReadProgress) => void,
): Promise<CloudPicture> {
  for (const ssh of site.hosts) lastReadings.delete(ssh);
  let done = 0;
  const first = await site.askAll((ssh) =>
    survey(ssh).finally(() =>
      onProgress?.({ stage: 'Reading hosts', done: ++done, total: site.hosts.length }),
    ),
  );
  const copiesOf = (surveys: Iterable<Survey>) => [...surveys].flatMap(({ copies }) => copies);
  const disksOfCopy = ({ definition }: Copy) => disksOf(definition, site.access.sharedStorage);
  const paths = [
    ...new Set(
      copiesOf(first.answers.values())
        .flatMap(disksOfCopy)
        .map(({ path }) => path),
    ),
  ];

  // A VM that moved meanwhile may have been on neither host as each was read.
  const { answers, failures } = await site.askAll(
    async (ssh) => {
      const earlier = first.answers.get(ssh.name);
      const isSame =
        earlier?.copies.map(({ uuid }) => uuid).join() === (await listUuids(ssh)).join();
      return {
        ...(earlier && isSame ? earlier : await survey(ssh)),
        found: await findPaths(ssh, paths),
      };
    },
    site.hosts.filter(({ name }) => first.answers.has(name)),
  );
  const unread = new Map([...first.failures, ...failures]);
  if (answers.size === 0) throw new Error([...unread.values()].slice(0, 3).join(' '));

  const found = new Map(Array.from(answers, ([name, each]) => [name, each.found]));
  const copies = copiesOf(answers.values());
  const flavors = byName(copies.filter(({ isDerived }) => isDerived).map(({ flavor }) => flavor));
  const vms = Array.from(groupBy(copies, ({ uuid }) => uuid).values(), (all): Vm => {
    const own = itemAt(inOrder(all), 0);
    const disks = diskFactsOf(own, disksOfCopy(own), found);
    // All but one of them have an old copy of its disks, and nothing tells which.
    const isInDoubt = !own.isActive && all.length > 1 && disks.isTiedWhenOff;
    return {
      ...vmOf(own),
      ...reportOn(all),
      disks,
      ...(isInDoubt && { cloudState: 'defined on several hosts' }),
    };
  });
  return {
    hosts: site.hosts.map(({ name }) => {
      const read = answers.get(name);
      return read ? withFirstSplit(read) : hostOfUnknownSize(name, 'down');
    }),
    unreadHosts: [...unread.keys()],
    aggregates: [],
    groups: [],
    flavors: [...flavors.values()].sort((a, b) => compareNames(a.name, b.name)),
    projects: [projectSchema.parse({ name: PROJECT })],
    vms,
    usage: [...answers.values()].flatMap(({ usage }) => usage ?? []),
    hasAllVms: true,
    deletedVmIds: [],
    createdBy: {},
    cursor: null,
    novaReleases: [],
    policy: null,
    notes: Array.from(
      unread.values(),
      (why) => `A host is unknown, and its VMs are as last seen. ${why}`,
    ),
  };
}

function vmOf({ uuid, definition, flavor, isDerived, facts: { partition } }: Copy): Vm {
  const suits = shapeOf(flavor).cpuPolicy === (partition === 'high' ? 'dedicated' : 'shared');
  const isCustom = (definition.attribute('cpu', 'mode') ?? 'custom') === 'custom';
  return {
    ...newVm(uuid, flavor, {
      name: cleanName(definition.text('name') ?? '', uuid),
      project: PROJECT,
      priority: isDerived && suits ? partition : null,
      movable: definition.all('devices/hostdev').length === 0,
      publicIp: false,
    }),
    ...stated({
      guestCpuModel: isCustom ? cleanName(definition.text('cpu/model') ?? '', 'qemu64') : undefined,
    }),
  };
}

/** Until someone chooses a split, the CPUs that are pinned stand for the dedicated set. */
function withFirstSplit({ host, copies }: Survey): Host {
  const pinned = new Set(copies.flatMap(({ placement }) => (placement ? heldCpus(placement) : [])));
  const cpus = cpusOf(host);
  return {
    ...host,
    dedicatedSet: formatCpuSet(cpus.filter((cpu) => pinned.has(cpu))),
    sharedSet: formatCpuSet(cpus.filter((cpu) => !pinned.has(cpu))),
  };
}
