import { setTimeout as sleep } from 'node:timers/promises';

/** Gives `instead` if the work takes longer. The work itself goes on. */
export async function waitAtMost<Result, Instead>(
  ms: number,
  work: Promise<Result>,
  instead: () => Instead,
): Promise<Result | Instead> {
  const timer = new AbortController();
  try {
    return await Promise.race([work, sleep(ms, null, { signal: timer.signal }).then(instead)]);
  } finally {
    timer.abort();
  }
}
