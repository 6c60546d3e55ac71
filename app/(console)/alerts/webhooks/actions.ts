'use server';

import { act, actOnForm } from '@/app/_server/doors';
import {
  addDestination,
  deleteDestination,
  testDestination,
} from '@/lib/services/alerts/destinations';

/** The secret travels in the reply, so that it is in no address, history or log. */
export async function addDestinationAction(data: FormData) {
  let secret: string | null = null;
  const failure = await actOnForm(data, async (actor, form) => {
    const entered = { address: form.text('address'), name: form.optional('name') };
    ({ secret } = await addDestination(actor, entered));
  });
  return { failure, secret };
}

/** The log shows how it went. */
export async function testDestinationAction(id: string) {
  return act(async (actor) => {
    await testDestination(actor, id);
  });
}

export async function deleteDestinationAction(id: string) {
  return act((actor) => deleteDestination(actor, id));
}
