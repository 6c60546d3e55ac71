import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { readSettings } from '@/lib/platform/settings';
import { startRuntime } from '@/lib/platform/start-runtime';
import { signIn } from '@/lib/services/people/sessions';
import { createUser } from '@/lib/services/people/users';
import { ServerProcess } from '@/scripts/server-process';
import { Lab } from './lab';
import { OPERATOR } from './support';

/**
 * PostgreSQL, two servers and a worker, all real. The test reaches them over HTTP, and asks for
 * plans and syncs through the services, from a runtime of its own that runs no jobs.
 */
export class Deployment {
  private readonly folder = mkdtempSync(join(tmpdir(), 'headroom-faults-'));
  private readonly settings = {
    DATABASE_URL: `postgresql://postgres@localhost/postgres?host=${this.folder}/postgres`,
    HEADROOM_SECRET_KEY: randomUUID(),
    HEADROOM_LOG_LEVEL: 'warn',
  };
  readonly servers = [1, 2].map(() => new ServerProcess([], this.settings));
  readonly worker = new ServerProcess([], this.settings, 'worker');
  readonly members = [...this.servers, this.worker];
  readonly lab = new Lab(join(this.folder, 'lab'), Number(process.env.FAULT_LAB_PORT));
  private cookie = '';
  private isDatabaseUp = false;

  async start() {
    chmodSync(this.folder, 0o755);
    await this.postgres('start_postgres');
    // All at once, on a database that is still empty.
    await this.revive();

    const settings = readSettings({ ...this.settings, HEADROOM_LOG_LEVEL: 'silent' }, false);
    await startRuntime({ settings, databaseUrl: settings.databaseUrl, root: process.cwd() });
    const password = randomUUID();
    const { name, email, role } = OPERATOR;
    await createUser(OPERATOR, { name, email, role, password });
    const cookies = await signIn(email, password);
    this.cookie = cookies.map((cookie) => cookie.split(';')[0]).join('; ');
  }

  /** Starts whatever is not running, as a service manager would. */
  async revive() {
    if (!this.isDatabaseUp) await this.postgres('resume_postgres');
    for (const member of this.members) member.signal('SIGCONT');
    await Promise.all(this.members.filter(({ pid }) => !pid).map((member) => member.start()));
  }

  haltDatabase(mode) {
    return this.postgres('halt_postgres', mode);
  }

  fetch(server, path, options = {}) {
    return fetch(server.url + path, {
      ...options,
      headers: { cookie: this.cookie, 'x-requested-with': 'test' },
      redirect: 'manual',
      signal: AbortSignal.timeout(90_000),
    });
  }

  recentOutput() {
    const tail = ({ output }) =>
      output
        .split('\n')
        .slice(-8)
        .map((line) => line.slice(0, 500));
    return this.members.flatMap((member) => [`--- ${member.pid}`, ...tail(member)]).join('\n');
  }

  async dispose() {
    await Promise.all(this.members.map((member) => member.stop('SIGKILL')));
    await Promise.all(this.members.map((member) => member.dispose()));
    if (this.isDatabaseUp) await this.haltDatabase('immediate');
    await this.lab.dispose();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async postgres(action, mode = '') {
    const script = `set -e; source .ci/postgres.sh; ${action} "$@"`;
    await promisify(execFile)('bash', ['-c', script, 'bash', `${this.folder}/postgres`, mode]);
    this.isDatabaseUp = action !== 'halt_postgres';
  }
}
