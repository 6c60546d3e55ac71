'use server';

import { z } from 'zod';
import { actOnForm } from '@/app/_server/doors';
import type { FormReader } from '@/app/_server/form';
import { clusterPaths, withQuery } from '@/components/paths';
import { HeadroomError, parseInput } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { VM_STATES } from '@/lib/model/vm';
import { count } from '@/lib/model/words';
import { makeRoom } from '@/lib/services/plans/make-room';
import { displaceAndStart } from '@/lib/services/vms/displace';
import { launchVms, startVms } from '@/lib/services/vms/start';
import type { Subject } from '@/lib/services/vms/subject';
import { makeRoomFromForm } from '../failures/make-room';
import type { Extras } from './RequestFields';

/** What the page asked about: a stopped VM, or the choices for a new one. */
export type Asked =
  { vmId: string } | { choices: Record<string, string | undefined>; extras: Extras | null };

const victimsSchema = z.array(
  z.object({ id: z.string(), name: z.string(), state: z.enum(VM_STATES) }),
);

export async function placeAction(cluster: string, asked: Asked, data: FormData) {
  return actOnForm(data, async (actor, form) => {
    const subject: Subject =
      'vmId' in asked ? asked : { newVm: { ...asked.choices, name: form.text('name') } };
    const intent = form.text('intent');
    if (intent === 'hold' && 'choices' in asked)
      return makeRoomFromForm(actor, cluster, { ...asked.choices, ...asked.extras }, form);
    if (intent === 'make-room')
      return clusterPaths(cluster).plan(await makeRoom(actor, cluster, subject));
    if (intent === 'displace') return displace(actor, cluster, subject, form);
    return start(actor, cluster, subject, form);
  });
}

async function start(
  actor: Actor,
  cluster: string,
  subject: Subject,
  form: FormReader,
): Promise<string> {
  const paths = clusterPaths(cluster);
  const [first, second] =
    'vmId' in subject
      ? await startVms(actor, cluster, [subject.vmId], form.confirmed)
      : await launchVms(actor, cluster, subject.newVm, form.number('count'));
  if (!first || second) return withQuery(paths.vms, { q: form.text('name') });
  return first.host === null && first.decisionId
    ? paths.decision(first.decisionId)
    : paths.vm(first.vmId);
}

async function displace(
  actor: Actor,
  cluster: string,
  subject: Subject,
  form: FormReader,
): Promise<string> {
  const victims = parseInput(victimsSchema, JSON.parse(form.raw('victims')));
  if (!form.confirmed) {
    const message = `This evicts ${count(victims.length, 'spot VM')}, which will not get the room back:`;
    throw new HeadroomError(
      'unconfirmed',
      message,
      undefined,
      victims.map(({ name, state }) =>
        state === 'running' ? `${name} is running, and will be stopped.` : `${name} is stopped.`,
      ),
    );
  }
  const { vmId } = await displaceAndStart(actor, cluster, subject, victims);
  return clusterPaths(cluster).vm(vmId);
}
