import { existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { Browser, Page } from '@playwright/test';
import { openEmbeddedDatabase } from '@/lib/platform/database/embedded';
import { readSettings } from '@/lib/platform/settings';
import { startRuntime } from '@/lib/platform/start-runtime';
import { scratchDatabase } from '@/scripts/scratch-database';
import { ServerProcess } from '@/scripts/server-process';

const SIGN_IN_BUTTONS = { admin: 'Administrator', reviewer: 'Reviewer', tenant: 'Tenant' };
export type Role = keyof typeof SIGN_IN_BUTTONS;
const MB_PER_KIB = 1024 / 1e6;
const PATIENCE_MS = 300_000;
const WARNING = /"level":"?([456]0|warn|error|fatal)/;

/** The built server with the demo in it, and a signed-in tab for each role. */
export interface Rig {
  server: ServerProcess;
  tabs: Record<Role, Page>;
}

/**
 * Runs `work` on a server and database of its own. Meanwhile this process can call services on
 * that database, as a second replica would.
 */
export async function withRig(
  browser: Browser,
  postgresUrl: string | undefined,
  work: (rig: Rig) => Promise<void>,
): Promise<void> {
  const cleanUps: (() => Promise<unknown>)[] = [];
  try {
    const scratch = postgresUrl ? await scratchDatabase(postgresUrl) : undefined;
    if (scratch) cleanUps.push(scratch.close);
    const server = new ServerProcess(['--demo'], {
      DATABASE_URL: scratch?.url ?? '',
      NODE_OPTIONS: `--import=${new URL('probe.mjs', import.meta.url)}`,
    });
    cleanUps.push(() => server.dispose());
    await server.start();

    const root = process.cwd();
    const { dataDir } = server;
    const listeners = { onWarning: console.error, onFailure: console.error };
    const { url } =
      scratch ?? (await openEmbeddedDatabase({ dataDir, root, whenInUse: 'share', ...listeners }));
    const settings = readSettings(
      { HEADROOM_DATA_DIR: dataDir, DATABASE_URL: scratch?.url },
      false,
    );
    cleanUps.push(await startRuntime({ settings, databaseUrl: url, root }));

    async function signIn(role: Role): Promise<Page> {
      const tab = await browser.newPage({ baseURL: server.url });
      cleanUps.push(() => tab.close());
      tab.setDefaultTimeout(PATIENCE_MS);
      await tab.goto('/sign-in');
      await tab.getByRole('button', { name: SIGN_IN_BUTTONS[role] }).click();
      await tab.waitForURL(({ pathname }) => pathname !== '/sign-in');
      await tab.goto('about:blank');
      return tab;
    }
    const tabs = {
      admin: await signIn('admin'),
      reviewer: await signIn('reviewer'),
      tenant: await signIn('tenant'),
    };
    await work({ server, tabs }).finally(() => {
      const warnings = server.output.split('\n').filter((line) => WARNING.test(line));
      for (const line of warnings) console.error(`The server logged: ${line}`);
    });
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}

/** Since the server started, all its threads together. */
export async function usageOf({ server }: Rig): Promise<{ cpuSeconds: number; peakMB: number }> {
  const usage = (await json(connect(join(server.dataDir, 'probe')))) as NodeJS.ResourceUsage;
  return {
    cpuSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
    peakMB: usage.maxRSS * MB_PER_KIB,
  };
}

/** Of the planners' processes that have ended. Null if none has. */
export function plannerPeakMB({ server }: Rig): number | null {
  const file = join(server.dataDir, 'planner-peaks');
  if (!existsSync(file)) return null;
  return MB_PER_KIB * Math.max(...readFileSync(file, 'utf8').trim().split('\n').map(Number));
}
