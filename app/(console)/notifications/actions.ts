'use server';

import { z } from 'zod';
import { act } from '@/app/_server/doors';
import { parseInput } from '@/lib/model/errors';
import { markRead } from '@/lib/services/notifications/inbox';

export async function markReadAction(until: string) {
  return act((actor) => markRead(actor, new Date(parseInput(z.iso.datetime(), until))));
}
