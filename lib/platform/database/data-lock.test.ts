import { once } from 'node:events';
import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { lockPath, presenceSocket, takeLock } from './data-lock';

function folder() {
  const path = mkdtempSync(join(tmpdir(), 'lock-'));
  onTestFinished(() => rmSync(path, { recursive: true }));
  return path;
}

async function starter(pid) {
  const self = { pid, socketFolder: folder() };
  const presence = createServer((socket) => socket.destroy()).listen(
    presenceSocket(self.socketFolder),
  );
  await once(presence, 'listening');
  onTestFinished(() => presence.close());
  return { self, die: () => once(presence.close(), 'close') };
}

test("of several starters one takes over a dead holder's lock, and the rest are told who", async () => {
  const dataDir = folder();
  const [dead, ...rivals] = await Promise.all([1, 2, 3, 4].map(starter));
  await takeLock(dataDir, dead.self);
  await dead.die();
  const answers = await Promise.all(rivals.map(({ self }) => takeLock(dataDir, self)));
  expect(answers.map((holder) => holder?.pid)).toEqual([undefined, 2, 2]);
});

test('a copy of a directory that is in use is not in use', async () => {
  const [original, copy] = [folder(), folder()];
  await takeLock(original, (await starter(1)).self);
  copyFileSync(lockPath(original), lockPath(copy));
  expect(await takeLock(copy, (await starter(2)).self)).toBeNull();
});
