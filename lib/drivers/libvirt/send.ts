import { formatCpuSet } from '@/lib/model/cpu-set';
import { conflict } from '@/lib/model/errors';
import { PLATFORM_FACTS } from '@/lib/model/platforms';
import { heldCpus, type Vm } from '@/lib/model/vm';
import { type Command, MoveRefused } from '../driver';
import { beforeSending } from '../http/failures';
import { checkStillDue, targetOf } from '../patience';
import { type Disk, disksOf, findPaths, isTiedWhenOff, whyBarred } from './disks';
import { WEAKEN_LOW_PARTITION } from './hosts';
import { beginJob, type Job } from './job';
import { markCommand } from './mark';
import { survey } from './picture';
import type { Copy } from './report';
import { fieldOf, sh } from './shell';
import type { Site } from './site';
import type { SshHost } from './ssh';
import {
  DUMP_SAVED,
  type Goal,
  migrating,
  resizing,
  retuning,
  type Subject,
  sharesCommand,
  starting,
  stopping,
} from './steps';
import { ask, sight } from './virsh';

/** Where a command's job runs: on the VM's host, or for one that is off, on one that defines it. */
export function homeOf({ kind, vm }: Command): string {
  const defining = vm.domain?.hosts ?? [];
  const target = kind === 'start' && defining.find((name) => name === vm.claim?.host);
  const home = vm.placement?.host ?? (target || defining[0]);
  if (home && vm.cloudId && kind !== 'delete') return home;
  throw conflict('Headroom neither defines nor deletes domains. Use virsh.');
}

export async function send(site: Site, command: Command): Promise<string> {
  const home = site.host(homeOf(command));
  const job = await beforeSending(() => prepare(site, home, command));
  checkStillDue(command);
  await beginJob(home, command.operationId, job);
  return command.operationId;
}

async function prepare(site: Site, home: SshHost, command: Command): Promise<Job> {
  const { kind, vm, cold } = command;
  if (kind === 'evacuate') throw conflict(`${PLATFORM_FACTS.libvirt.lacks.evacuation}`);
  if (kind === 'confirm' || kind === 'revert') throw conflict('A resize here needs no answer.');
  const subject = await readSubject(site, home, vm);
  if (kind === 'stop' || kind === 'evict') return stopping(subject);
  const flavor = vm.claim?.flavor ?? vm.flavor;
  if (kind === 'resize' && !subject.own.isActive) return resizing(subject, flavor, null);

  const isLive = subject.own.isActive && !cold;
  if (!isLive) await requireOffElsewhere(site, command, subject.own);
  const { goal, neighbours } = await readGoal(site, command, subject.own);
  const copied = goal.host === home ? [] : await checkDisks(site, subject.own, goal.host, command);
  let job: Job;
  if (kind === 'migrate' || kind === 'start')
    job = isLive ? migrating(subject, goal, copied) : starting(subject, goal);
  else job = isLive ? retuning(subject, goal) : resizing(subject, flavor, goal.domain);

  await makeReady(goal, neighbours, command);
  for (const disk of copied) await createEmpty(home, goal.host, subject.own, disk);
  return job;
}

/** The domain as it is now, which must be as Headroom had it. */
async function readSubject(site: Site, home: SshHost, vm: Vm): Promise<Subject> {
  const [own] = (await survey(home, [vm.cloudId ?? ''])).copies;
  if (!own) throw conflict(`${home.name} no longer has ${vm.name}.`);
  if (
    own.state !== (vm.state === 'running' ? 'running' : 'shut off') ||
    (own.hasManagedSave && !own.isActive)
  )
    throw conflict(
      `${vm.name} is now ${own.hasManagedSave ? 'saved' : own.state} on ${home.name}.`,
    );
  if (own.flavor.name !== vm.flavor.name)
    throw conflict(`Someone has changed the size or the tuning of ${vm.name}.`);
  const [savedXml = '', runningXml = ''] = await ask(home, [
    `${DUMP_SAVED} ${own.uuid}`,
    `dumpxml --migratable --security-info ${own.uuid}`,
  ]);
  return { own, savedXml, runningXml, forceStopSeconds: site.access.forceStopSeconds };
}

/** A host that is silent may be running the VM, unless it is out of service and never had it. */
async function requireOffElsewhere(site: Site, { vm, tuning }: Command, own: Copy): Promise<void> {
  const others = site.hosts.filter(({ name }) => name !== own.host);
  const { answers, failures } = await site.askAll(
    (host) => sight(host, [vm.cloudId ?? '']),
    others,
  );
  const elsewhere = [...answers.values()].flat();
  const active = elsewhere.find(({ isActive }) => isActive);
  if (active) throw conflict(`${vm.name} is ${active.state} on ${active.host}.`);
  const [twin] = elsewhere;
  if (
    twin &&
    !own.isActive &&
    isTiedWhenOff(own, disksOf(own.definition, site.access.sharedStorage))
  )
    throw conflict(
      `${vm.name} is defined on ${twin.host} too, and nothing tells which host has its latest disks.`,
    );
  for (const [name, why] of failures) {
    const isDefined = vm.domain?.hosts.includes(name);
    if (tuning?.closedHosts.includes(name) && !isDefined) continue;
    const way = isDefined
      ? 'Bring it back'
      : 'Bring it back, or put it into maintenance once you know that it does not';
    throw conflict(`${name} may be running ${vm.name}. ${way}. ${why}`);
  }
}

/** Reads the destination, where someone may have taken the pins since the last sync. */
async function readGoal(
  site: Site,
  command: Command,
  own: Copy,
): Promise<{ goal: Goal; neighbours: Copy[] }> {
  const { vm, tuning } = command;
  const host = site.host(targetOf(command));
  if (!tuning?.domain || !vm.claim) throw conflict(`No pins have been chosen for ${vm.name}.`);
  const read = await survey(host);
  const neighbours = read.copies.filter(
    ({ isActive, host: on, uuid }) => isActive && (uuid !== own.uuid || on !== own.host),
  );
  if (neighbours.some(({ uuid }) => uuid === own.uuid))
    throw conflict(`${vm.name} is active on ${host.name} too.`);

  const kept = own.placement?.host === host.name ? heldCpus(own.placement) : [];
  const wanted = heldCpus(vm.claim).filter((cpu) => !kept.includes(cpu));
  for (const { placement, definition } of neighbours) {
    const taken = placement ? heldCpus(placement).filter((cpu) => wanted.includes(cpu)) : [];
    if (taken.length > 0)
      throw conflict(
        `${definition.text('name')} is now pinned to CPU ${formatCpuSet(taken)} of ${host.name}.`,
      );
  }
  const cgroupVersion = read.host.cgroupVersion ?? 2;
  return {
    goal: { host, cgroupVersion, domain: tuning.domain, flavor: vm.claim.flavor ?? vm.flavor },
    neighbours,
  };
}

/** Gives the disks to copy. */
async function checkDisks(
  site: Site,
  own: Copy,
  target: SshHost,
  { vm, cold, tuning }: Command,
): Promise<Disk[]> {
  const disks = disksOf(own.definition, site.access.sharedStorage);
  const copied = disks.filter(({ need }) => need === 'copied');
  if ((cold || !own.isActive) && isTiedWhenOff(own, disks))
    throw conflict(
      `${vm.name} has disks or state on ${own.host} that only a live migration takes along.`,
    );
  if (copied.length > 0 && !tuning?.mayCopyDisks)
    throw conflict(`${vm.name} has a local disk, and nobody has agreed to copy it.`);
  const barred = whyBarred(
    disks,
    await findPaths(
      target,
      disks.map(({ path }) => path),
    ),
  );
  if (barred) throw new MoveRefused(`${target.name} cannot take ${vm.name}. ${barred}`, 'move');
  return copied;
}

/** Shares are relative, so the host's other VMs get theirs on the same scale. It may be repeated. */
async function makeReady(
  { host, domain }: Goal,
  neighbours: Copy[],
  { tuning }: Command,
): Promise<void> {
  const rescaled = neighbours.flatMap(({ uuid, flavor, facts, isPersistent }) => {
    const shares = tuning?.sharesOfOthers[uuid];
    if (!shares || shares === facts.shares) return [];
    const scope = isPersistent ? ['--live', '--config'] : ['--live'];
    // The mark keeps the shares that it had, which a later scale starts from.
    return [markCommand(uuid, flavor, facts.floatsOn, scope), sharesCommand(uuid, shares, scope)];
  });
  const steps = [...(domain.priority === 'low' ? WEAKEN_LOW_PARTITION : []), ...rescaled];
  if (steps.length > 0) await host.run(['set -e', ...steps]);
}

/** libvirt copies into a file of the same size. Creating it fails if one has appeared meanwhile. */
async function createEmpty(
  source: SshHost,
  target: SshHost,
  { uuid }: Copy,
  disk: Disk,
): Promise<void> {
  const info = await source.run([sh`virsh -q domblkinfo ${uuid} ${disk.target}`]);
  const bytes = Number(fieldOf(info, 'Capacity'));
  await target.run([
    'set -eC',
    'umask 077',
    sh`: >${disk.path}`,
    sh`qemu-img create -q -f ${disk.format} -- ${disk.path} ${bytes}`,
  ]);
}
