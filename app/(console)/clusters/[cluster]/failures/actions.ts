'use server';

import { act, actOnForm } from '@/app/_server/doors';
import { releaseRoom } from '@/lib/services/room/holds';
import { makeRoomFromForm } from './make-room';

export async function makeRoomForRetryAction(cluster: string, vmId: string, data: FormData) {
  return actOnForm(data, (actor, form) => makeRoomFromForm(actor, cluster, { vmId }, form));
}

export async function releaseRoomAction(cluster: string, id: string) {
  return act(async (actor) => {
    await releaseRoom(actor, cluster, id);
  });
}
