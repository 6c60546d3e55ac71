import { keepHeapsSmall } from '@/lib/platform/heap';
import { EXIT, Exit } from './exit-codes';
import { loadSettings, openRuntime } from './open-runtime';
import { beginBackgroundWork, stopSignal } from './stay-running';

export async function worker(): Promise<void> {
  const settings = loadSettings(false);
  if (!settings.databaseUrl) {
    throw new Exit(
      EXIT.settings,
      'A worker needs DATABASE_URL. On the embedded database, `headroom serve` runs the jobs.',
    );
  }
  const stopped = stopSignal();
  keepHeapsSmall();
  const closeRuntime = await openRuntime(settings, 'service');
  try {
    await beginBackgroundWork();
    console.log('The Headroom worker is ready.');
    await stopped;
    console.log('Stopping…');
  } finally {
    await closeRuntime();
  }
  // A job that did not end in time may still hold a thread or a socket.
  process.exit();
}
