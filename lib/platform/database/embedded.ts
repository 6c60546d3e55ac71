import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { conflict } from '@/lib/model/errors';
import { lockPath, presenceSocket, takeLock } from './data-lock';

export interface OpenDatabase {
  url: string;
  close(): Promise<void>;
}

const SOCKET_NAME = '.s.PGSQL.5432';
/** A Unix socket's path is limited to about 100 bytes. */
const LONGEST_SOCKET_FOLDER = 85;

/**
 * Serves the PGlite database of a data directory on a private Unix socket, so that all other
 * code talks to it as to any PostgreSQL. If another process has it open, `whenInUse` decides.
 */
export async function openEmbeddedDatabase(options: {
  dataDir: string;
  root: string;
  whenInUse: 'refuse' | 'share';
}): Promise<OpenDatabase> {
  const { dataDir, root, whenInUse } = options;
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  // Beside the data where it fits, because temporary folders get cleaned and may be private.
  const beside = join(dataDir, 'run-');
  const fits = Buffer.byteLength(beside) + 6 <= LONGEST_SOCKET_FOLDER;
  const socketFolder = mkdtempSync(fits ? beside : join(tmpdir(), 'headroom-'));
  const presence = createServer((socket) => socket.destroy()).listen(presenceSocket(socketFolder));
  await once(presence, 'listening');

  function leave(): void {
    presence.close();
    rmSync(socketFolder, { recursive: true, force: true });
  }

  const holder = await takeLock(dataDir, { pid: process.pid, socketFolder });
  if (holder) {
    leave();
    if (whenInUse === 'share')
      return { url: socketUrl(holder.socketFolder), close: async () => {} };
    throw conflict(
      `The data directory ${dataDir} is in use by process ${holder.pid}. ` +
        'Stop that process, or set HEADROOM_DATA_DIR to another folder.',
    );
  }

  function unlock(): void {
    rmSync(lockPath(dataDir), { force: true });
    leave();
  }

  const worker = new Worker(join(root, 'dist', 'embedded-worker.js'), {
    workerData: { folder: databaseFolder(dataDir), socketPath: join(socketFolder, SOCKET_NAME) },
  });
  try {
    await once(worker, 'message');
  } catch (error) {
    unlock();
    throw error;
  }

  return {
    url: socketUrl(socketFolder),
    async close() {
      worker.postMessage('close');
      await once(worker, 'message');
      await worker.terminate();
      unlock();
    },
  };
}

export function databaseFolder(dataDir: string): string {
  return join(dataDir, 'database');
}

function socketUrl(folder: string): string {
  return `postgresql://postgres@localhost:5432/postgres?host=${encodeURIComponent(folder)}`;
}
