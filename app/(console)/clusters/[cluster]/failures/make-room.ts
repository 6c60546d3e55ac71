import type { FormReader } from '@/app/_server/form';
import { clusterPaths } from '@/components/paths';
import type { Actor } from '@/lib/model/user';
import { makeRoomFor } from '@/lib/services/room/make-room';

/** Gives the page that shows the plan, or the room that is now held. */
export async function makeRoomFromForm(
  actor: Actor,
  cluster: string,
  request: object,
  form: FormReader,
): Promise<string> {
  const paths = clusterPaths(cluster);
  const { hold, planId } = await makeRoomFor(actor, cluster, {
    ...request,
    minutes: form.number('minutes'),
  });
  if (!hold) return paths.plan(planId);
  return hold.expected.failed ? paths.vm(hold.expected.failed.id) : paths.host(hold.host);
}
