import pg, { type ClientBase } from 'pg';
import { conflict } from '@/lib/model/errors';
import { listNames } from '@/lib/model/words';
import { apply, lockSchema, type Migration, pendingAfter } from '../database/migrate';
import { listForeignKeys, listTables, PLAIN_TEXT_VALUES, type Table } from './catalog';
import { type Backup, damaged, type Mark, type Progress } from './format';

const quote = pg.escapeIdentifier;

const BATCH_CHARACTERS = 2 ** 21;
/** SQLSTATE classes for a bad value and a broken constraint. */
const BAD_DATA = /^2[23]/;

/**
 * Fills an empty database, inside the caller's transaction: it builds the backup's schema, loads
 * the rows, and takes them through the later migrations as an upgrade would. Gives the row count.
 */
export async function loadBackup(
  client: ClientBase,
  { header, entries }: Backup,
  migrations: Migration[],
  onProgress?: (progress: Progress) => void,
): Promise<number> {
  const later = pendingAfter(header.migrations, migrations, 'backup');
  await client.query(PLAIN_TEXT_VALUES);
  await lockSchema(client);
  if ((await listTables(client)).length > 0) {
    throw conflict(
      'This database is in use: it has tables. Restore into an empty one, ' +
        'by a new HEADROOM_DATA_DIR or a DATABASE_URL that names a new database.',
    );
  }
  await apply(
    client,
    migrations.filter((migration) => !later.includes(migration)),
  );

  const tables = await listTables(client);
  const rows = await withoutRules(client, tables, () =>
    loadEntries(client, tables, entries, onProgress),
  ).catch((error) => {
    throw BAD_DATA.test(error.code) ? damaged(error.message) : error;
  });
  await apply(client, later);
  return rows;
}

/** Tables come in no useful order, so foreign keys are checked once, at the end. */
async function withoutRules<T>(
  client: ClientBase,
  tables: Table[],
  work: () => Promise<T>,
): Promise<T> {
  const keys = await listForeignKeys(client);
  const alter = (table: string, how: string) => client.query(`ALTER TABLE ${quote(table)} ${how}`);
  for (const { table, name } of keys) await alter(table, `DROP CONSTRAINT ${quote(name)}`);
  for (const { name } of tables) await alter(name, 'DISABLE TRIGGER USER');
  // Rows that a migration inserts are in the backup too.
  for (const { name } of tables) await client.query(`DELETE FROM ${quote(name)}`);

  const result = await work();
  for (const { name } of tables) await alter(name, 'ENABLE TRIGGER USER');
  for (const { table, name, definition } of keys)
    await alter(table, `ADD CONSTRAINT ${quote(name)} ${definition}`);
  return result;
}

async function loadEntries(
  client: ClientBase,
  tables: Table[],
  entries: Backup['entries'],
  onProgress?: (progress: Progress) => void,
): Promise<number> {
  const awaited = new Map(tables.map((table) => [table.name, table]));
  let target: { table: string; insert: string } | undefined;
  let end: Extract<Mark, { end: true }> | undefined;
  let batch = '';
  let rows = 0;

  async function flush(): Promise<void> {
    if (!batch) return;
    if (!target) throw damaged('it has rows of no table');
    rows += (await client.query(target.insert, [`[${batch}]`])).rowCount ?? 0;
    batch = '';
    onProgress?.({ table: target.table, rows });
  }

  // Read to the very last byte, which is where gzip checks the whole.
  for await (const entry of entries) {
    if (end) throw damaged('it goes on after its end');
    if (typeof entry === 'string') {
      batch += batch ? `,${entry}` : entry;
      if (batch.length > BATCH_CHARACTERS) await flush();
      continue;
    }
    await flush();
    if ('end' in entry) {
      end = entry;
    } else {
      target = { table: entry.table, insert: insertInto(awaited.get(entry.table), entry) };
      awaited.delete(entry.table);
    }
  }

  if (!end) throw damaged('it is cut short');
  if (end.rows !== rows) throw damaged(`it has ${rows} of its ${end.rows} rows`);
  if (awaited.size > 0) throw damaged(`it lacks ${listNames([...awaited.keys()])}`);
  for (const [name, value] of Object.entries(end.sequences))
    await client.query('SELECT setval(to_regclass($1), $2)', [quote(name), value]);
  return rows;
}

/** Only names and types from the database's own catalog reach the SQL text. */
function insertInto(
  table: Table | undefined,
  heading: { table: string; columns: string[] },
): string {
  const columns = heading.columns.flatMap(
    (name) => table?.columns.find((column) => column.name === name) ?? [],
  );
  if (columns.length !== heading.columns.length || columns.length !== table?.columns.length)
    throw conflict(`The backup's table ${heading.table} is not one that its migrations make.`);
  return `
    INSERT INTO ${quote(table.name)} (${columns.map(({ name }) => quote(name)).join(', ')})
    OVERRIDING SYSTEM VALUE
    SELECT ${columns.map(({ type }, index) => `(line->>${index})::${type}`).join(', ')}
    FROM jsonb_array_elements($1::jsonb) AS line`;
}
