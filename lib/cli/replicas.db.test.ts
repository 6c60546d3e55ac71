import { describe, expect, onTestFinished, test } from 'vitest';
import { range } from '@/lib/model/collections';
import { scratchDatabase } from '@/scripts/scratch-database';
import { ServerProcess } from '@/scripts/server-process';
import { ensureBuilt } from '@/scripts/steps.mjs';

const POSTGRES = process.env.HEADROOM_TEST_POSTGRES_URL;
const KEY = 'one key, thirty-two letters long';

describe.runIf(POSTGRES)('on PostgreSQL', () => {
  test('workers start together on an empty database, and refuse one with another key', async () => {
    const database = await scratchDatabase(POSTGRES);
    onTestFinished(database.close);
    const url = `${database.url}${database.url.includes('?') ? '&' : '?'}application_name=mine`;
    function worker(key) {
      const process = new ServerProcess(
        [],
        { DATABASE_URL: url, HEADROOM_SECRET_KEY: key },
        'worker',
      );
      onTestFinished(() => process.dispose());
      return process;
    }

    const workers = await Promise.all(range(0, 3).map(() => worker(KEY).start()));
    const stranger = worker(KEY.toUpperCase());
    await expect(stranger.start()).rejects.toThrow('differs from the one in HEADROOM_SECRET_KEY');
    expect(stranger.exitCode).toBe(78);
    await expect(worker('').start()).rejects.toThrow(/differs from the one in \S+secret\.key/);

    await Promise.all(workers.map((each) => each.stop()));
    for (const { output } of workers) expect(output).toMatch(/is ready\.\nStopping…\n$/);
  });

  test('two demos start together on an empty database, and share one cloud', async () => {
    ensureBuilt();
    const { url, close } = await scratchDatabase(POSTGRES);
    onTestFinished(close);
    const settings = { DATABASE_URL: url, HEADROOM_SECRET_KEY: KEY };
    const demos = range(0, 2).map(() => new ServerProcess(['--demo'], settings));
    onTestFinished(() => Promise.all(demos.map((demo) => demo.dispose())));
    await Promise.all(demos.map((demo) => demo.start()));
    expect(demos.filter(({ output }) => output.includes('Creating the demo'))).toHaveLength(1);
    for (const { output } of demos) expect(output).not.toContain('"level":"error"');
  });
});
