import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const PATH = `${process.env.PATH}:/usr/sbin`;
const TRIES = 300;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A real MariaDB on loopback, which offers TLS with this `key` and `cert`. */
export async function startMariadb({ key, cert }) {
  const folder = mkdtempSync(join(tmpdir(), 'headroom-mariadb-'));
  const inFolder = (name) => join(folder, name);
  const [port, user] = [await freePort(), userInfo().username];
  const options = { env: { ...process.env, PATH }, encoding: 'utf8', stdio: 'pipe' };
  writeFileSync(inFolder('key.pem'), key);
  writeFileSync(inFolder('cert.pem'), cert);
  const files = ['--no-defaults', `--datadir=${inFolder('data')}`, '--innodb-log-file-size=8M'];
  const common = [...files, '--skip-name-resolve'];
  // Given --user, this script would change the owner of a system MariaDB's plugin folder.
  execFileSync(
    'mariadb-install-db',
    [...common, '--skip-test-db', `--auth-root-socket-user=${user}`],
    options,
  );
  const socket = `--socket=${inFolder('socket')}`;
  const tls = [`--ssl-key=${inFolder('key.pem')}`, `--ssl-cert=${inFolder('cert.pem')}`];
  const listening = [`--user=${user}`, socket, '--bind-address=127.0.0.1', `--port=${port}`];
  const server = spawn('mariadbd', [...common, ...listening, ...tls], {
    ...options,
    stdio: 'ignore',
  });

  /** Runs statements in the `mariadb` client, as the owner unless `flags` name a user. */
  const run = (input, flags = []) =>
    execFileSync('mariadb', ['--no-defaults', socket, `--user=${user}`, ...flags], {
      ...options,
      input,
      maxBuffer: 2 ** 28,
    });

  for (let tried = 1; ; tried++) {
    try {
      run('SELECT 1');
      break;
    } catch (error) {
      if (tried === TRIES) throw error;
      await sleep(100);
    }
  }
  return {
    port,
    run,
    async stop() {
      server.kill('SIGKILL');
      await once(server, 'exit');
      rmSync(folder, { recursive: true });
    },
  };
}
