import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from '@playwright/test';
import { ServerProcess } from '@/scripts/server-process';
import { backdateServer, restartHost } from '@/test/labs/openstack';
import { startLocalServer } from '@/test/local-server';
import { startSmtpServer } from '@/test/smtp-server';
import { hostFiles, IS_LAB } from './host-files';
import { hostOf, TestCloud, until } from './test-cloud';

const run = promisify(execFile);
const cloud = new TestCloud();
const DRAINED = 'cmp-04';
let [server, smtp, receiver, key] = [];
let isReceiving = true;

test.skip(!IS_LAB, 'It forces a host down, and changes dates in the database.');
test.describe.configure({ mode: 'serial' });

test.beforeAll(async () => {
  await cloud.prepare();
  smtp = await startSmtpServer();
  receiver = await startLocalServer((request) => {
    request.wasTaken = isReceiving;
    return isReceiving ? {} : 'hang up';
  });
  const mail = { HEADROOM_SMTP_URL: smtp.url, HEADROOM_MAIL_FROM: 'headroom@example.org' };
  server = await new ServerProcess([], mail).start();
});

test.afterAll(async () => {
  await server.dispose();
  await Promise.all([receiver.close(), smtp.close()]);
  await cloud.restore();
});

async function api(method, path) {
  const headers = { authorization: `Bearer ${key}` };
  const reply = await fetch(`${server.url}/api/v1${path}`, { method, headers });
  expect(reply.ok, path).toBe(true);
  return reply.json();
}

async function sync() {
  await api('POST', '/clusters/prod/sync');
  await until('the sync', async () => !(await api('GET', '/clusters/prod/connection')).syncing);
}

async function writeInputs(folder) {
  writeFileSync(join(folder, 'clouds.yaml'), cloud.config.text);
  for (const { name, bytes } of hostFiles()) {
    const path = join(folder, 'hosts', name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes);
  }
  await run('tar', ['czf', 'hosts.tar.gz', '-C', 'hosts', '.'], { cwd: folder });
}

test('the script of docs/scripting.md goes from an empty install to a drained host', async () => {
  const flavors = Object.fromEntries((await cloud.flavors()).map(({ name, id }) => [name, id]));
  const [stays, left] = [
    await cloud.boot('stays', flavors['gp.medium'], 'cmp-06'),
    await cloud.boot('left', flavors['gp.small'], 'cmp-06'),
  ];
  await cloud.admin.nova('DELETE', `/servers/${left.id}`);
  await until('the deletion', async () => (await cloud.ownServers()).length === 1);
  await backdateServer(stays.id, { createdDaysAgo: 10 });
  await backdateServer(left.id, { createdDaysAgo: 40, deletedDaysAgo: 30 });

  const cwd = server.dataDir;
  await writeInputs(cwd);
  const blocks = readFileSync('docs/scripting.md', 'utf8').matchAll(/```sh\n(.*?)```/gs);
  const script = Array.from(blocks, ([, commands]) => commands).join('\n');
  const env = {
    PATH: process.env.PATH,
    HEADROOM_URL: server.url,
    SETUP_TOKEN: await until('the token', () => server.output.match(/token=(\S+)/)?.[1]),
    PASSWORD: 'a "quoted" \\ pass & word',
    ALERT_URL: `${receiver.url}/hooks/TOKEN`,
    OS_CLOUD: cloud.config.name,
    HOST: DRAINED,
  };
  const { stdout, stderr } = await run('bash', ['--norc', '-c', script], {
    env,
    cwd,
    timeout: 600_000,
  }).catch((failure) => failure);
  expect(stdout, stderr).toContain(`${DRAINED} is drained.`);
  expect((await cloud.servers()).filter((each) => hostOf(each) === DRAINED)).toEqual([]);
  expect(await cloud.service(DRAINED)).toMatchObject({ status: 'disabled' });
  key = readFileSync(join(cwd, 'headroom.key'), 'utf8').trim();
});

test("the forecast answers on the first day, from Nova's own dates", async () => {
  const read = () => api('GET', '/clusters/prod/forecast');
  await expect.poll(async () => (await read()).answer).not.toContain('needs 14 days');
  const { limits, pools } = await read();
  expect(limits.join(' ')).toContain('Nova created and deleted servers');
  expect(limits.join(' ')).not.toContain('no deleted server');
  const shared = pools.find(({ scope, pool }) => scope === 'cluster' && pool === 'shared-vcpus');
  expect(shared.growthPerDay).toBeGreaterThan(0);
});

test('a host that is forced down is told once by webhook and mail, and so is its return', async () => {
  const host = 'cmp-02';
  const posted = () =>
    receiver.requests
      .filter(({ body, wasTaken }) => wasTaken && body.kind === 'host-down')
      .map(({ body }) => `${body.event} ${body.alerts.map(({ subject }) => subject)}`);
  const mailed = () =>
    smtp.inbox.mails.filter(({ subject }) => subject.includes(`${host} is down`));
  const path = `/os-services/${(await cloud.service(host)).id}`;
  const setDown = (isDown) => cloud.admin.nova('PUT', path, { forced_down: isDown });
  cloud.undo.push(() => setDown(false));

  await setDown(true);
  await sync();
  await expect.poll(posted, { timeout: 30_000 }).toEqual([`alert.began ${host}`]);
  await expect.poll(mailed, { timeout: 30_000 }).toHaveLength(1);
  await sync();

  isReceiving = false;
  await restartHost(cloud.admin, host);
  await setDown(false);
  await sync();
  await expect.poll(mailed).toHaveLength(2);
  await until('a failed try', () => receiver.requests.some(({ wasTaken }) => !wasTaken));
  await server.stop('SIGKILL');
  isReceiving = true;
  await server.start();
  await expect.poll(posted).toEqual([`alert.began ${host}`, `alert.ended ${host}`]);
  expect(mailed().map(({ recipients }) => recipients)).toEqual([
    ['admin@example.org'],
    ['admin@example.org'],
  ]);
});
