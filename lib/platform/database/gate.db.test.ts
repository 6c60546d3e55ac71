import pg from 'pg';
import { afterAll, expect, test } from 'vitest';
import { range } from '@/lib/model/collections';
import { databaseUrl } from '@/test/database-url';
import { migrate, readMigrations } from './migrate';

const pool = new pg.Pool({ connectionString: databaseUrl(), max: 10 });
afterAll(() => pool.end());

async function inTransaction(work) {
  const client = await pool.connect();
  await client.query('BEGIN');
  const result = await work(client);
  await client.query('COMMIT');
  client.release();
  return result;
}

test('ten clients mixing transactions, failures and queries each get their own answer', async () => {
  const echo = async (client, number) =>
    (await client.query('SELECT $1::int AS n', [number])).rows[0].n;
  const kinds = [
    (number) => echo(pool, number),
    (number) => inTransaction((client) => echo(client, number)),
    (number) =>
      echo(pool, `bad${number}`).catch((error) => Number(/bad(\d+)/.exec(error.message)[1])),
  ];
  const numbers = range(0, 900);
  expect(await Promise.all(numbers.map((number) => kinds[number % 3](number)))).toEqual(numbers);
});

test('a client that dies in mid-transaction is rolled back', async () => {
  await pool.query('CREATE TABLE doomed (n int)');
  const client = new pg.Client(databaseUrl());
  client.on('error', () => {});
  await client.connect();
  await client.query('BEGIN');
  await client.query('INSERT INTO doomed VALUES (1)');
  client.connection.stream.destroy();
  expect((await pool.query('SELECT * FROM doomed')).rows).toEqual([]);
  await pool.query('DROP TABLE doomed');
});

test('a database with an unknown or edited migration is refused untouched', async () => {
  const migrations = readMigrations('.');
  await migrate(pool, migrations);
  const next = { name: 'next', checksum: 'next', sql: 'CREATE TABLE touched ()' };
  await expect(migrate(pool, [...migrations.slice(0, -1), next])).rejects.toThrow(
    'The database is from a newer release',
  );
  const edited = migrations.map((migration) => ({ ...migration, checksum: 'edited' }));
  await expect(migrate(pool, [...edited, next])).rejects.toThrow(
    'differs from the one that was applied',
  );
  expect((await pool.query("SELECT to_regclass('touched') AS it")).rows).toEqual([{ it: null }]);
});
