'use server';

import { act } from '@/app/_server/doors';
import { cancelOperation } from '@/lib/services/operations/cancel';

export async function cancelOperationAction(cluster: string, id: string) {
  return act(async (actor) => {
    await cancelOperation(actor, cluster, id);
  });
}
