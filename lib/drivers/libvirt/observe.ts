import { z } from 'zod';
import { heldCpus, type Vm } from '@/lib/model/vm';
import { count } from '@/lib/model/words';
import { printable } from '../clean-text';
import type { Command, Observation, VmReport } from '../driver';
import { messageOf } from '../http/failures';
import { deletedMeanwhile, withoutTrace } from '../patience';
import { type JobState, readJob } from './job';
import { survey } from './picture';
import { type Copy, inOrder, reportOn } from './report';
import { homeOf } from './send';
import { fieldOf } from './shell';
import type { Site } from './site';
import type { SshHost } from './ssh';
import { GUEST_VCPUS } from './steps';
import { ask } from './virsh';

/** What libvirt says where the guest or the pair of hosts is to blame, and trying again is of no use. */
const UNSUITED =
  /unsafe migration|incompatible|not compatible|unsupported configuration|cannot migrate domain|does not match source/i;

const JUST_BEGUN = 0.02;

export async function observe(site: Site, command: Command): Promise<Observation> {
  const { vm, operationId } = command;
  const home = site.host(homeOf(command));
  const involved = [...new Set([home, site.host(vm.claim?.host ?? home.name)])];
  // The job first: a domain that was read before it ended would look like a failure.
  const job = await readJob(home, operationId).catch(messageOf);
  if (typeof job === 'string') return { state: 'unknown', error: job };
  const isLiveMove = command.kind === 'migrate' && !command.cold;
  if (job.stage === 'running' || (job.stage === 'died' && isLiveMove)) {
    const progress = isLiveMove ? await progressOf(home, vm) : 0.5;
    if (job.stage === 'running' || progress !== null)
      return { state: 'running', progress: progress ?? JUST_BEGUN };
  }
  if (job.stage === 'absent') return withoutTrace(command);

  const { answers, failures } = await site.askAll(
    (host) => survey(host, [vm.cloudId ?? '']),
    involved,
  );
  const [silence] = failures.values();
  if (silence) return { state: 'unknown', error: silence };
  const copies = inOrder([...answers.values()].flatMap((each) => each.copies));
  const [own, other] = copies;
  if (!own) return deletedMeanwhile(command);
  if (other?.isActive) {
    const error = `${vm.name} is ${own.state} on ${own.host} and ${other.state} on ${other.host}. Headroom touches neither.`;
    return { state: 'unknown', error };
  }
  return endingOf(command, job, own, reportFor(command, copies, own));
}

/** Null while the domain is in no migration. */
async function progressOf(home: SshHost, { cloudId }: Vm): Promise<number | null> {
  const [info = ''] = await ask(home, [`domjobinfo --rawstats ${z.guid().parse(cloudId)}`]).catch(
    () => [],
  );
  if (!info || fieldOf(info, 'Job type') === '0') return null;
  const [processed = 0, remaining = 0] = ['data_processed', 'data_remaining'].map((label) =>
    Number(fieldOf(info, label) ?? 0),
  );
  return Math.min(0.99, Math.max(JUST_BEGUN, processed / Math.max(1, processed + remaining)));
}

function reportFor({ vm }: Command, copies: Copy[], own: Copy): VmReport {
  const { claim: _none, ...report } = reportOn(copies);
  // Pins mean something only with the flavor that they belong to.
  const isKnown = [vm.flavor, vm.claim?.flavor].some((flavor) => flavor?.name === own.flavor.name);
  return isKnown || !report.placement
    ? report
    : { ...report, placement: { host: own.host, cells: [] } };
}

/** The domain decides, and the job's log only explains. */
function endingOf(command: Command, job: JobState, own: Copy, report: VmReport): Observation {
  const { kind, vm } = command;
  const log = printable(job.log.replace(/^error: /gm, ''), 600);
  if (isReached(command, job, own)) {
    const note =
      job.stage === 'succeeded' ? describeGuestVcpus(job, own) : `A last step failed. ${log}`;
    return { state: 'succeeded', report, ...(note && { note }) };
  }
  const isAsItWas = own.state === 'running' && own.host === vm.placement?.host;
  if (job.wasAborted && isAsItWas) return { state: 'cancelled', report };
  const aim = kind === 'migrate' ? `The move to ${vm.claim?.host}` : `The ${kind}`;
  const cause = job.stage === 'died' ? 'Its steps were cut off.' : log;
  return {
    state: 'failed',
    error: `${aim} failed, and ${vm.name} is ${own.state} on ${own.host}. ${cause}`,
    // A resize that failed leaves the VM its old flavor here, until a sync tells.
    report:
      own.flavor.name === vm.flavor.name || !own.placement
        ? report
        : { ...report, placement: { host: own.host, cells: [] } },
    ...(kind === 'migrate' && isAsItWas && UNSUITED.test(log) && { refusal: 'move' }),
  };
}

function isReached({ kind, vm }: Command, { stage }: JobState, own: Copy): boolean {
  if (kind === 'stop' || kind === 'evict') return !own.isActive;
  if (kind === 'migrate' || kind === 'start') return own.isActive && own.host === vm.claim?.host;
  const pinsOf = (placement: Copy['placement']) => (placement ? heldCpus(placement).join() : '');
  return (
    stage === 'succeeded' &&
    own.flavor.name === vm.claim?.flavor?.name &&
    pinsOf(own.placement) === pinsOf(vm.claim)
  );
}

/** A guest may leave the vCPUs offline that were plugged in while it ran. */
function describeGuestVcpus({ log }: JobState, { flavor }: Copy): string | null {
  const answer = fieldOf(log, GUEST_VCPUS);
  if (answer === undefined || Number(answer) === flavor.vcpus) return null;
  return answer === ''
    ? 'The guest has no agent to tell whether it has brought its new vCPUs online.'
    : `The guest has left ${count(flavor.vcpus - Number(answer), 'vCPU')} offline.`;
}
