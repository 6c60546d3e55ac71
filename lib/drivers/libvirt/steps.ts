import { range } from '@/lib/model/collections';
import { type Domain, floatingCpusOf } from '@/lib/model/domain';
import { conflict } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { DEFAULT_SHARES } from '@/lib/scheduler/shares';
import { Definition } from './definition';
import type { Disk } from './disks';
import { backMemory, plugVcpus, resize, tune } from './edit';
import { type Job, UNLESS_ABORTED } from './job';
import { markCommand } from './mark';
import type { Copy } from './report';
import { sh } from './shell';
import type { SshHost } from './ssh';

/* The steps of each command. They run on the host that has the domain. */

export interface Subject {
  own: Copy;
  /** Its saved definition and its running one, with their passwords. */
  savedXml: string;
  runningXml: string;
  /** Null never forces a guest off. */
  forceStopSeconds: number | null;
}

export interface Goal {
  host: SshHost;
  cgroupVersion: 1 | 2;
  domain: Domain;
  flavor: Flavor;
}

export const DUMP_SAVED = 'dumpxml --inactive --security-info';
export const GUEST_VCPUS = 'guest-vcpus';
const PATIENCE_SECONDS = 300;

/** So that nobody's edit is lost which was made after Headroom's read. */
function unlessEdited({ own }: Subject): string {
  const now = `"$(virsh -q ${DUMP_SAVED} ${sh`${own.uuid}`})"`;
  return `[ ${now} = "$(cat before.xml)" ] || { echo 'Someone has just edited the domain.'; exit 1; }`;
}

function editing(subject: Subject, saved: Definition, steps: string[]): Job {
  const files = { 'before.xml': subject.savedXml, 'saved.xml': saved.toString() };
  return { files, steps: [...(subject.own.isPersistent ? [unlessEdited(subject)] : []), ...steps] };
}

function shutDown({ own: { uuid, isPersistent }, forceStopSeconds }: Subject): string[] {
  if (!isPersistent)
    throw conflict('The domain has no saved definition, and would be gone once it stopped.');
  const seconds = forceStopSeconds ?? PATIENCE_SECONDS;
  const giveUp = sh`echo ${`The guest has not shut down in ${seconds} seconds, and was not forced to.`}; exit 1`;
  return [
    sh`is_off() { [ "$(virsh -q domstate ${uuid})" = 'shut off' ]; }`,
    sh`virsh -q shutdown ${uuid} || is_off`,
    `deadline=$(($(date +%s) + ${seconds}))`,
    'until is_off || [ "$(date +%s)" -ge $deadline ]; do sleep 1; done',
    `is_off || { ${forceStopSeconds === null ? giveUp : sh`virsh -q destroy ${uuid}`}; }`,
  ];
}

export function stopping(subject: Subject): Job {
  return { files: {}, steps: shutDown(subject) };
}

/** A start, or a cold migration. At no time can two hosts start it by themselves. */
export function starting(subject: Subject, goal: Goal): Job {
  const { uuid, host, isActive, hasAutostart } = subject.own;
  const saved = backMemory(
    tune(new Definition(subject.savedXml), goal.domain, goal.flavor),
    goal.domain,
  );
  const isMoving = host !== goal.host.name;
  const there = isMoving ? sh`virsh -q -c ${goal.host.uri}` : 'virsh -q';
  return editing(subject, saved, [
    // First, so that a host that does not take it costs no downtime.
    `${there} define saved.xml`,
    ...(isActive ? [UNLESS_ABORTED, ...shutDown(subject)] : []),
    ...(isMoving
      ? [sh`[ "$(virsh -q domstate ${uuid})" = 'shut off' ]`, sh`virsh -q undefine ${uuid}`]
      : []),
    ...(isMoving && hasAutostart ? [`${there} ${sh`autostart ${uuid}`}`] : []),
    `${there} ${sh`start ${uuid}`}`,
  ]);
}

/** From peer to peer, so that the source's libvirt sees it through whatever becomes of virsh. */
export function migrating(subject: Subject, goal: Goal, copied: Disk[]): Job {
  const { uuid, isPersistent, hasAutostart } = subject.own;
  const tuned = (xml: string) => tune(new Definition(xml), goal.domain, goal.flavor);
  const options = [
    ...['--live', '--p2p', '--abort-on-error', '--xml', 'running.xml'],
    ...['--migrateuri', `tcp://${goal.host.peerAddress}`],
    ...(isPersistent ? ['--persistent', '--undefinesource', '--persistent-xml', 'saved.xml'] : []),
    ...(copied.length > 0
      ? ['--copy-storage-all', '--migrate-disks', copied.map(({ target }) => target).join()]
      : []),
  ];
  const job = editing(subject, tuned(subject.savedXml), [
    UNLESS_ABORTED,
    sh`virsh -q migrate ${options} ${uuid} ${goal.host.uri}`,
    ...(hasAutostart ? [sh`virsh -q -c ${goal.host.uri} autostart ${uuid}`] : []),
  ]);
  return { ...job, files: { ...job.files, 'running.xml': tuned(subject.runningXml).toString() } };
}

/** A repin, and a resize that only plugs vCPUs in. */
export function retuning(subject: Subject, { domain, flavor, cgroupVersion }: Goal): Job {
  const { uuid, definition, isPersistent, facts } = subject.own;
  const { vcpuIds } = definition.report();
  const added = range(0, facts.mostVcpus)
    .filter((id) => !vcpuIds.includes(id))
    .slice(0, flavor.vcpus - vcpuIds.length);
  // To virsh, `r` is all of the host's CPUs.
  const others = domain.cpuSet ?? domain.emulatorPin ?? 'r';
  const pins = [...vcpuIds, ...added]
    .sort((a, b) => a - b)
    .map(
      (id, vcpu) =>
        sh`virsh -q vcpupin ${uuid} ${id} ${domain.vcpuPins[vcpu]?.cpuSet ?? others} --live`,
    );
  const ioThreads = definition
    .all('iothreadids/iothread')
    .map((thread) => Number(thread.getAttribute('id')));
  const shares = domain.shares ?? (facts.shares && DEFAULT_SHARES[cgroupVersion]);

  const saved = new Definition(subject.savedXml);
  if (added.length > 0) plugVcpus(saved, flavor.vcpus);
  return editing(subject, tune(saved, domain, flavor), [
    ...(added.length > 0 ? [sh`virsh -q setvcpus ${uuid} ${flavor.vcpus} --live`] : []),
    ...pins,
    sh`virsh -q emulatorpin ${uuid} ${domain.emulatorPin ?? others} --live`,
    ...ioThreads.map((id) => sh`virsh -q iothreadpin ${uuid} ${id} ${others} --live`),
    ...(shares ? [sharesCommand(uuid, shares, ['--live'])] : []),
    markCommand(uuid, flavor, floatingCpusOf(domain, flavor), ['--live']),
    ...(isPersistent ? ['virsh -q define saved.xml'] : []),
    ...(added.length > 0
      ? [`echo ${GUEST_VCPUS}: "$(${sh`virsh -q vcpucount --guest ${uuid}`} 2>/dev/null)"`]
      : []),
  ]);
}

export function sharesCommand(uuid: string, shares: number, scope: string[]): string {
  return sh`virsh -q schedinfo ${uuid} --set ${`cpu_shares=${shares}`} ${scope} >/dev/null`;
}

/** A guest that does not start in its new size is started in its old. One that is off stays so. */
export function resizing(subject: Subject, flavor: Flavor, domain: Domain | null): Job {
  const saved = resize(new Definition(subject.savedXml), flavor);
  if (!domain) return editing(subject, saved, ['virsh -q define saved.xml']);
  const start = sh`virsh -q start ${subject.own.uuid}`;
  return editing(subject, backMemory(tune(saved, domain, flavor), domain), [
    ...shutDown(subject),
    `if virsh -q define saved.xml && ${start}; then exit 0; fi`,
    'virsh -q define before.xml',
    start,
    'exit 1',
  ]);
}
