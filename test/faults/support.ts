import { setTimeout as sleep } from 'node:timers/promises';
import { runtime } from '@/lib/platform/runtime';

export const OPERATOR = {
  id: 'operator',
  name: 'Operator',
  email: 'operator@test.example',
  role: 'admin',
};

/** Longer than a frozen transaction and a job's expiry together. */
const PATIENCE_MS = 150_000;

/** Repeats `probe` until it gives something true without throwing, and gives that. */
export async function eventually(what, probe, everyMs = 250) {
  const deadline = Date.now() + PATIENCE_MS;
  let failure = '';
  while (Date.now() < deadline) {
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      failure = error.message;
    }
    await sleep(everyMs);
  }
  throw new Error(`Gave up waiting for ${what}. ${failure}`);
}

/** The jobs that are running, each with the process that holds it. */
export function heldJobs() {
  return runtime().db.$queryRaw`
    SELECT id::text, name, data, (output->>'pid')::int AS pid FROM pgboss.job WHERE state = 'active'`;
}
