import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';

/* Two processes can open one PGlite directory without an error, and committed rows are then lost. */

const holderSchema = z.object({ pid: z.int().positive(), socketFolder: z.string() });
export type LockHolder = z.output<typeof holderSchema>;

/** The directory's inode tells its own lock from one that came along in a copy. */
const lockSchema = holderSchema.extend({ inode: z.string() });

/** A holder listens here for as long as it lives. Process ids are reused, so they prove nothing. */
export function presenceSocket(socketFolder: string): string {
  return join(socketFolder, 'alive');
}

export function lockPath(dataDir: string): string {
  return join(dataDir, 'headroom.lock');
}

/** Takes the lock for `self`, which must be listening already, or tells who has it. */
export async function takeLock(dataDir: string, self: LockHolder): Promise<LockHolder | null> {
  const path = lockPath(dataDir);
  // The guard makes "find the holder dead, then replace it" one step among competing starters.
  const guard = `${path}.guard`;
  while (!createIfAbsent(guard, self)) {
    if (ageMs(guard) > 10_000) rmSync(guard, { force: true });
    await sleep(20);
  }
  try {
    const inode = String(statSync(dataDir, { bigint: true }).ino);
    const holder = readLock(path);
    if (holder?.inode === inode && (await isAlive(holder))) return holder;
    writeFileSync(path, JSON.stringify({ ...self, inode }));
    return null;
  } finally {
    rmSync(guard, { force: true });
  }
}

function createIfAbsent(path: string, content: LockHolder): boolean {
  try {
    writeFileSync(path, JSON.stringify(content), { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

function ageMs(path: string): number {
  return Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
}

function readLock(path: string): z.output<typeof lockSchema> | undefined {
  try {
    return lockSchema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    // No lock, or one that a crash cut short.
    return undefined;
  }
}

function isAlive({ socketFolder }: LockHolder): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(presenceSocket(socketFolder));
    socket.once('connect', () => {
      socket.destroy();
      resolve(true);
    });
    socket.once('error', ({ code }: NodeJS.ErrnoException) => {
      resolve(code !== 'ENOENT' && code !== 'ECONNREFUSED');
    });
  });
}
