import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { formatCpuSet, parseCpuSet } from '@/lib/model/cpu-set';
import { Definition } from './definition';
import { fieldOf, sh } from './shell';
import type { SshHost } from './ssh';

/** A domain as one host shows it. */
export interface Sighting {
  uuid: string;
  host: string;
  /** As `virsh domstate --reason` prints them: `paused`, and `migrating`. */
  state: string;
  reason: string;
  isActive: boolean;
  isPersistent: boolean;
  hasAutostart: boolean;
  hasManagedSave: boolean;
  hasSnapshots: boolean;
  /** The running one, or else the saved one. */
  definition: Definition;
  /** The CPUs that the kernel lets each running vCPU use, by its id. */
  affinities: Record<number, string>;
}

/**
 * Runs commands in one virsh, and gives what each printed. One that fails prints nothing. They may
 * hold no text but Headroom's own and UUIDs, since virsh reads them as a shell would.
 */
export async function ask(host: SshHost, commands: string[]): Promise<string[]> {
  const divider = randomUUID();
  // Without this, a libvirt that is not running would pass for one that has no such domain.
  const script = [...commands, 'hostname'].join(`; echo ${divider}; `);
  const answers = (await host.run([sh`virsh -q ${script}`])).split(divider);
  if (answers.length !== commands.length + 1) throw new Error(`${host.name}: virsh stopped early.`);
  return answers.slice(0, -1).map((answer) => answer.trim());
}

export async function listUuids(host: SshHost): Promise<string[]> {
  const listed = await host.run(['virsh -q list --all --uuid']);
  return z.array(z.guid()).parse(listed.split(/\s+/).filter(Boolean)).sort();
}

const QUESTIONS = [
  'domstate --reason',
  'dominfo',
  'dumpxml',
  'vcpuinfo --pretty',
  'snapshot-list --name',
];
/** Keeps a command line well below the kernel's limit. */
const DOMAINS_AT_ONCE = 100;

/** Those of the domains that the host has. One that it lists and does not describe is an error. */
export async function sight(host: SshHost, uuids: string[]): Promise<Sighting[]> {
  const sightings: Sighting[] = [];
  for (let from = 0; from < uuids.length; from += DOMAINS_AT_ONCE) {
    const some = uuids.slice(from, from + DOMAINS_AT_ONCE).map((uuid) => z.guid().parse(uuid));
    const questions = some.flatMap((uuid) => QUESTIONS.map((question) => `${question} ${uuid}`));
    const answers = await ask(host, [...questions, 'list --all --uuid']);
    const listed = answers.pop();
    for (const uuid of some) {
      const own = answers.splice(0, QUESTIONS.length);
      if (own.slice(0, 3).every(Boolean)) sightings.push(sightingOf(host, uuid, own));
      else if (listed?.includes(uuid))
        throw new Error(`${host.name}: libvirt does not describe the domain ${uuid}.`);
    }
  }
  return sightings;
}

function sightingOf(host: SshHost, uuid: string, answers: string[]): Sighting {
  const [status = '', info = '', xml = '', vcpus = '', snapshots = ''] = answers;
  const [, state = status, reason = ''] = /^(.*) \((.*)\)$/.exec(status) ?? [];
  const isActive = state !== 'shut off';
  const threads = vcpus.split(/\n\n+/).flatMap((text) => {
    const cpus = fieldOf(text, 'CPU Affinity')?.split(' ')[0];
    return isActive && cpus
      ? [[Number(fieldOf(text, 'VCPU')), formatCpuSet(parseCpuSet(cpus))]]
      : [];
  });
  return {
    uuid,
    host: host.name,
    state,
    reason,
    isActive,
    isPersistent: fieldOf(info, 'Persistent') === 'yes',
    hasAutostart: fieldOf(info, 'Autostart') === 'enable',
    hasManagedSave: fieldOf(info, 'Managed save') === 'yes',
    hasSnapshots: snapshots !== '',
    definition: new Definition(xml),
    affinities: Object.fromEntries(threads),
  };
}
