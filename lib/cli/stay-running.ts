import { startJobs } from '@/lib/jobs/start-jobs';
import { runtime } from '@/lib/platform/runtime';
import { describeLockedSecrets } from '@/lib/services/upkeep/locked-secrets';
import { resumeWork } from '@/lib/services/upkeep/resume-work';
import { sweepCaches } from '@/lib/services/upkeep/sweep-caches';
import { EXIT } from './exit-codes';
import { warn } from './io';

/* What `serve` and `worker` have in common. */

const SWEEP_MS = 60_000;
/** Past the time that requests and jobs are given, and short of a service manager's patience. */
const LONGEST_STOP_MS = 40_000;

/** Resolves at the first signal. Call it early, so that a signal during start-up counts too. */
export function stopSignal(): Promise<void> {
  let askedAt: number | undefined;
  return new Promise((resolve) => {
    function onSignal(): void {
      // npm passes on a Ctrl-C that the terminal has also delivered, so two at once are one.
      if (askedAt !== undefined && Date.now() - askedAt > 1000) process.exit(EXIT.failed);
      askedAt ??= Date.now();
      setTimeout(() => process.exit(EXIT.failed), LONGEST_STOP_MS).unref();
      resolve();
    }
    process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
  });
}

/** Runs jobs and keeps the caches in order, until the process ends. */
export async function beginBackgroundWork(): Promise<void> {
  const { log } = runtime();
  const locked = await describeLockedSecrets();
  if (locked) warn(locked);
  await resumeWork();
  await startJobs();
  await sweepCaches();
  const sweep = () => sweepCaches().catch((error) => log.warn(error, 'The caches were not swept'));
  setInterval(sweep, SWEEP_MS).unref();
}
