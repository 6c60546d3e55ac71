import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import pg from 'pg';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { listTables } from '@/lib/platform/backup/catalog';
import { dumpDatabase } from '@/lib/platform/backup/dump';
import { openBackup } from '@/lib/platform/backup/format';
import { loadBackup } from '@/lib/platform/backup/load';
import { readMigrations } from '@/lib/platform/database/migrate';
import { inTransaction } from '@/lib/platform/database/transaction';
import { runtime } from '@/lib/platform/runtime';
import { scratchDatabase } from '@/scripts/scratch-database';
import { user } from '@/test/allocations';
import { embeddedDatabase } from '@/test/database-server';
import { databaseUrl } from '@/test/database-url';
import { fragmented } from '@/test/fragmented';
import { advance, planFor } from '@/test/plans';
import { ADMIN, store, useRuntime } from '@/test/services';
import { beginSession } from '../people/sessions';
import { advancePlans } from '../plans/advance';
import { runAll } from '../plans/run';
import { restoreBackup } from './restore';

useRuntime();

const POSTGRES = process.env.HEADROOM_TEST_POSTGRES_URL;
const MIGRATIONS = readMigrations('.');
const closers = [];

async function connect({ url, close = () => {} }) {
  const client = new pg.Client(url);
  await client.connect();
  closers.push(() => client.end().then(close));
  return client;
}

async function dump(client, onProgress = undefined) {
  const output = new PassThrough();
  return (await Promise.all([buffer(output), dumpDatabase(client, output, onProgress)]))[0];
}

const open = (bytes) => openBackup(Readable.from([bytes]));
const load = async (client, bytes, migrations = MIGRATIONS) => {
  const backup = await open(bytes);
  return inTransaction(client, () => loadBackup(client, backup, migrations));
};

/** Read by other means than the backup's own. */
async function contentsOf(client) {
  await client.query("SET TimeZone = 'UTC'");
  const { rows: tables } = await client.query(
    "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> '_prisma_migrations'",
  );
  const contents = {};
  for (const { tablename } of tables) {
    const { rows } = await client.query(`SELECT t::text AS line FROM "${tablename}" t`);
    const isKept = (line) => tablename !== 'Session' && !line.startsWith('(secret,');
    contents[tablename] = rows
      .map(({ line }) => line)
      .filter(isKept)
      .sort();
  }
  return contents;
}

const clients = {};
const clusters = {};

/** One cluster has a migration under way, and the other has one that is still queued. */
beforeAll(async () => {
  const { db } = runtime();
  for (const key of ['sent', 'queued']) {
    const name = await store(fragmented(2, { planning: { automatic: { enabled: true } } }));
    const plan = await planFor(name, { kind: 'make-room', vmIds: ['big'] });
    await runAll(ADMIN, name, plan.id);
    await (key === 'sent' ? advance(plan, name) : advancePlans(plan.clusterId));
    const description = 'quote " slash \\ line\nend \u2028 ünï 🙂';
    clusters[key] = await db.cluster.update({
      where: { name },
      data: { actionsAllowed: true, description },
    });
  }
  clients.source = await connect({ url: databaseUrl() });
  clients.target = await connect(await embeddedDatabase());
});
afterEach(() => clients.target.query('DROP SCHEMA public CASCADE; CREATE SCHEMA public'));
afterAll(() => Promise.all(closers.map((close) => close())));

test('every table, rule and sequence comes over, and back to PostgreSQL', async () => {
  const { source, target } = clients;
  const bytes = await dump(source);
  await load(target, bytes);
  const contents = await contentsOf(source);
  expect(await contentsOf(target)).toEqual(contents);
  expect(contents.Vm.length).toBeGreaterThan(10);

  await target.query(`INSERT INTO "AuditEntry" (actor, action, summary) VALUES ('', '', '')`);
  await expect(target.query('DELETE FROM "Host"')).rejects.toThrow('foreign key');
  await expect(target.query('TRUNCATE "AllocationEvent"')).rejects.toThrow(/history/i);
  await expect(load(target, bytes)).rejects.toThrow('This database is in use');

  if (!POSTGRES) return;
  const server = await connect(await scratchDatabase(POSTGRES));
  await load(server, await dump(target));
  expect(await contentsOf(server)).toEqual(await contentsOf(target));
});

test('a backup has nothing with which to forge or borrow a session', async () => {
  const { db, secret } = runtime();
  const { id, email } = await user('admin');
  await beginSession(id);
  const { token } = await db.session.findFirstOrThrow({ where: { userId: id } });
  const text = gunzipSync(await dump(clients.source)).toString();
  expect([email, token, secret].map((each) => text.includes(each))).toEqual([true, false, false]);
});

test('a write during a backup is in none of its tables', async () => {
  const { source, target } = clients;
  const before = await contentsOf(source);
  let writing: Promise<string> | undefined;
  const bytes = await dump(source, () => {
    writing ??= store(fragmented(1));
  });
  await writing;
  await load(target, bytes);
  expect(await contentsOf(target)).toEqual(before);
});

test('a restored console acts on nothing, and follows only what was sent', async () => {
  const { source, target } = clients;
  const restored = await restoreBackup(target, await open(await dump(source)), MIGRATIONS);
  expect(restored.madeReadOnly).toContain(clusters.sent.name);
  expect(restored.automaticModeOff).toContain(clusters.sent.name);

  async function standing({ id }) {
    const { rows } = await target.query(
      `SELECT "actionsAllowed", settings #> '{planning,automatic,enabled}' AS automatic,
         (SELECT run FROM "Plan" WHERE "clusterId" = c.id),
         (SELECT state FROM "Operation" WHERE "clusterId" = c.id),
         EXISTS (SELECT FROM "Vm" WHERE "clusterId" = c.id AND claim IS NOT NULL) AS "claimsRoom",
         EXISTS (SELECT FROM "CpuClaim" WHERE "clusterId" = c.id) AS "claimsCpus"
       FROM "Cluster" c WHERE id = $1`,
      [id],
    );
    return rows[0];
  }
  const off = { actionsAllowed: false, automatic: false, run: 'paused' };
  const claims = (held) => ({ claimsRoom: held, claimsCpus: held });
  expect(await standing(clusters.sent)).toEqual({ ...off, state: 'running', ...claims(true) });
  expect(await standing(clusters.queued)).toEqual({ ...off, state: 'cancelled', ...claims(false) });
});

/* Version 1 of the format, written out, from a release that had one migration. */

const FIRST = {
  name: '1_first',
  checksum: 'a',
  sql: `CREATE TABLE note (id serial PRIMARY KEY, parent int REFERENCES note, body jsonb, tags text[]);
        INSERT INTO note DEFAULT VALUES`,
};
const SECOND = {
  name: '2_second',
  checksum: 'b',
  sql: 'ALTER TABLE note ADD size int; UPDATE note SET size = cardinality(tags)',
};
const OLD_BACKUP = String.raw`{"format":"headroom-backup","version":1,"release":"0.0.1","createdAt":"2026-01-01T00:00:00.000Z","migrations":[{"name":"1_first","checksum":"a"}]}
{"table":"note","columns":["id","parent","body","tags"]}
["7","1","null","{a,\"b c\"}"]
["1",null,null,"{}"]
{"end":true,"rows":2,"sequences":{"note_id_seq":"9"}}
`;

test("an earlier release's backup goes through the later migrations", async () => {
  const { target } = clients;
  await load(target, gzipSync(OLD_BACKUP), [FIRST, SECOND]);
  await target.query('INSERT INTO note DEFAULT VALUES');
  expect((await contentsOf(target)).note).toEqual([
    '(1,,,{},0)',
    '(10,,,,)',
    '(7,1,null,"{a,""b c""}",2)',
  ]);
});

const edited = (from, to) => gzipSync(OLD_BACKUP.replace(from, to));
const withBadChecksum = gzipSync(OLD_BACKUP).map((byte, at, all) =>
  at === all.length - 6 ? ~byte : byte,
);

test.each([
  ['plain text', Buffer.from(OLD_BACKUP), 'not a backup'],
  ['another gzip', gzipSync('-- PostgreSQL database dump\n'), 'not a backup'],
  ['an empty file', Buffer.alloc(0), /not a backup|cut short/],
  ['a later format', edited('"version":1', '"version":2'), 'newer release'],
  ['a later schema', edited('1_first', '3_third'), 'The backup is from a newer release'],
  ['half a file', gzipSync(OLD_BACKUP).subarray(0, 200), 'cut short'],
  ['all but the last byte', gzipSync(OLD_BACKUP).subarray(0, -1), 'cut short'],
  ['a wrong checksum', withBadChecksum, 'altered'],
  ['no end', edited(/\{"end.*\n/, ''), 'cut short'],
  ['a missing row', edited(/\["7".*\n/, ''), 'has 1 of its 2 rows'],
  ['a broken reference', edited('"7","1"', '"7","2"'), /damaged.*foreign key/],
  ['a bad value', edited('"7"', '"seven"'), /damaged.*seven/],
  [
    'a strange table',
    edited('"table":"note"', '"table":"pg_authid"'),
    'not one that its migrations make',
  ],
])('%s is refused, and nothing is written', async (_name, bytes, words) => {
  await expect(load(clients.target, bytes, [FIRST, SECOND])).rejects.toThrow(words);
  expect(await listTables(clients.target)).toEqual([]);
});
