import { sh } from './shell';
import type { SshHost } from './ssh';

/*
 * A command's steps run on the host, in a folder named after the operation, and go on if Headroom
 * or its link stops. The folder can be made only once, and is where the outcome is read.
 */

const JOBS = '"$HOME"/.local/state/headroom';
const KEPT_DAYS = 7;

/** A definition may hold a console's password, so none is kept. */
const SUPERVISOR = 'sh -e steps >log 2>&1; code=$?; rm -f ./*.xml; echo $code >code; mv code ended';

export interface Job {
  steps: string[];
  /** By name, each ending in `.xml`. */
  files: Record<string, string>;
}

/** Among a job's steps: ends it there, if it has been called off. */
export const UNLESS_ABORTED = '[ ! -f aborted ] || exit 1';

export async function beginJob(host: SshHost, id: string, { steps, files }: Job): Promise<void> {
  const written = Object.entries({ ...files, steps: steps.join('\n') });
  await host.run([
    'set -e',
    'umask 077',
    `mkdir -p ${JOBS}`,
    `cd ${JOBS}`,
    `find . -mindepth 1 -maxdepth 1 -type d -mtime +${KEPT_DAYS} -exec rm -r {} +`,
    sh`mkdir ${id}`,
    sh`cd ${id}`,
    ...written.map(([name, text]) => sh`printf '%s\\n' ${text} >${name}`),
    'exec 9>lock',
    'flock 9',
    ': >begun',
    sh`setsid sh -c ${SUPERVISOR} >/dev/null 2>&1 &`,
  ]);
}

export interface JobState {
  /** `died` is one that was killed, as by a reboot. */
  stage: 'absent' | 'running' | 'died' | 'failed' | 'succeeded';
  wasAborted: boolean;
  log: string;
}

export async function readJob(host: SshHost, id: string): Promise<JobState> {
  const answer = await host.run([
    `if ! cd ${JOBS}/${sh`${id}`} 2>/dev/null || [ ! -f begun ]; then echo absent; exit; fi`,
    'if [ ! -f ended ] && ! flock -n -s lock true; then echo running',
    'elif [ ! -f ended ]; then echo died',
    'elif [ "$(cat ended)" = 0 ]; then echo succeeded',
    'else echo failed; fi',
    'if [ -f aborted ]; then echo aborted; else echo; fi',
    'tail -c 2000 log 2>/dev/null || true',
  ]);
  const [first, second, ...log] = answer.split('\n');
  const stage = (['running', 'died', 'failed', 'succeeded'] as const).find(
    (each) => each === first,
  );
  return { stage: stage ?? 'absent', wasAborted: second === 'aborted', log: log.join('\n').trim() };
}

/** libvirt aborts whichever job the domain is in, so it is asked only while ours runs. */
export async function abortJob(host: SshHost, id: string, uuid: string): Promise<void> {
  await host.run([
    `cd ${JOBS}/${sh`${id}`} 2>/dev/null && [ -f begun ] && [ ! -f ended ] || exit 0`,
    ': >aborted',
    sh`flock -n -s lock true || virsh -q domjobabort ${uuid} || true`,
  ]);
}
