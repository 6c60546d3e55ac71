import type { RequestListener } from 'node:http';
import { startJobs } from '@/lib/jobs/start-jobs';
import { readSettings, type Settings } from '@/lib/platform/settings';
import { holdsDemo, seedDemo } from '@/lib/services/demo';
import { hasUsers, issueSetupToken } from '@/lib/services/people/first-admin';
import { collectUsage } from '@/lib/services/usage/collect';
import { openRuntime, PACKAGE_ROOT } from './open-runtime';
import { listen, type WebServer } from './web-server';

export async function serve({ demo = false }: { demo?: boolean }): Promise<void> {
  const settings = readSettings(process.env, demo);
  // Listening from the start lets a signal during start-up close the database properly too.
  const stopped = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));

  console.log(
    settings.databaseUrl
      ? 'Connecting to PostgreSQL…'
      : `Opening the database in ${settings.dataDir}…`,
  );
  const closeRuntime = await openRuntime(settings, 'refuse');
  let server: WebServer | undefined;
  try {
    server = await listen(settings);
    if (demo && !(await holdsDemo())) {
      console.log('Creating the demo cloud…');
      await seedDemo();
    }
    await collectUsage();
    await startJobs();
    server.handleWith(await loadApp(settings));
    await announce(settings);
    if (!demo && (await holdsDemo()))
      console.log('This database holds the demo, whose users can sign in only under --demo.');
    await stopped;
    console.log('Stopping…');
  } finally {
    await server?.close();
    await closeRuntime();
  }
  // Next leaves handles open that would keep the process alive.
  process.exit();
}

async function loadApp({ host, port }: Settings): Promise<RequestListener> {
  Object.assign(process.env, { NODE_ENV: 'production', NEXT_TELEMETRY_DISABLED: '1' });
  const { default: next } = await import('next');
  const app = next({ dir: PACKAGE_ROOT, dev: false, hostname: host, port });
  await app.prepare();
  return app.getRequestHandler();
}

async function announce({ url, demo }: Settings): Promise<void> {
  const setupLink = (await hasUsers()) ? null : `${url}/setup?token=${await issueSetupToken()}`;
  console.log(`\n${demo ? 'The Headroom demo' : 'Headroom'} is ready at ${url}`);
  if (setupLink)
    console.log(`Create the first administrator with this one-time link:\n  ${setupLink}`);
}
