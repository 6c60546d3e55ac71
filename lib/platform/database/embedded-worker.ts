import { once } from 'node:events';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';
import { createGate } from './gate';

/* PGlite blocks its thread while it works, so it has one of its own. */

const { folder, socketPath } = workerData as { folder: string; socketPath: string };

if (!existsSync(folder)) {
  // Built aside and then renamed, so that an interrupted first start leaves no half-made database.
  const staging = `${folder}.new`;
  rmSync(staging, { recursive: true, force: true });
  await (await PGlite.create(staging)).close();
  renameSync(staging, folder);
}

const db = await PGlite.create(folder);
await db.exec("SET TimeZone = 'UTC'");
await once(createGate(db).listen(socketPath), 'listening');

parentPort?.once('message', async () => {
  await db.close();
  parentPort?.postMessage('closed');
});
parentPort?.postMessage('ready');
