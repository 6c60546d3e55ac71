import { readFileSync } from 'node:fs';

/** Most tasks are settled within this much work. */
const SHELTERED_WORK_MS = 2000;
const MOST_WAITING_MS = 10_000;
const LOOK_EVERY_MS = 20;

/**
 * Milliseconds for a search's time limit. A search gives way to other work, and on a busy machine its
 * time would be over before it had begun. So at first the clock runs only while the thread does.
 */
export function searchClock(wallMs = () => performance.now(), workMs = threadWorkMs): () => number {
  const began = { wall: wallMs(), work: workMs() };
  let lookedAt = 0;
  let worked = 0;
  let waited = 0;
  return () => {
    const elapsed = wallMs() - began.wall;
    if (worked < SHELTERED_WORK_MS && elapsed - lookedAt >= LOOK_EVERY_MS) {
      lookedAt = elapsed;
      worked = workMs() - began.work;
      waited = Math.min(elapsed - worked, MOST_WAITING_MS);
    }
    return elapsed - waited;
  };
}

/** Node.js 20 tells only the whole process's CPU time. Where Linux does not say, all time is work. */
function threadWorkMs(): number {
  try {
    const nanoseconds = Number.parseInt(readFileSync('/proc/thread-self/schedstat', 'utf8'), 10);
    return nanoseconds / 1e6;
  } catch {
    return performance.now();
  }
}
