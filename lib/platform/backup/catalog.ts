import type { ClientBase } from 'pg';
import { HISTORY_TABLE } from '../database/migrate';

/* The database itself says what there is to copy, so a new table needs no change here. */

export interface Table {
  name: string;
  columns: { name: string; type: string }[];
}

/** Values must be written, and read, alike on every server. */
export const PLAIN_TEXT_VALUES = `
  SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'postgres'; SET LOCAL TimeZone = 'UTC';
  SET LOCAL extra_float_digits = 3; SET LOCAL statement_timeout = 0`;

const OUR_SCHEMA = '(SELECT oid FROM pg_namespace WHERE nspname = current_schema())';

export async function listTables(client: ClientBase): Promise<Table[]> {
  const { rows } = await client.query<Table>(
    `SELECT relname AS name, json_agg(
       json_build_object('name', attname, 'type', format_type(atttypid, atttypmod)) ORDER BY attnum
     ) AS columns
     FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
     WHERE relnamespace = ${OUR_SCHEMA} AND relkind = 'r' AND relname <> $1
       AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
     GROUP BY relname ORDER BY relname`,
    [HISTORY_TABLE],
  );
  return rows;
}

/** The last value of each that has been used. */
export async function readSequences(client: ClientBase): Promise<Record<string, string>> {
  const { rows } = await client.query<{ name: string; value: string }>(
    `SELECT sequencename AS name, last_value::text AS value FROM pg_sequences
     WHERE schemaname = current_schema() AND last_value IS NOT NULL`,
  );
  return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
}

export async function listForeignKeys(client: ClientBase) {
  const { rows } = await client.query<{ table: string; name: string; definition: string }>(
    `SELECT relname AS table, conname AS name, pg_get_constraintdef(pg_constraint.oid) AS definition
     FROM pg_constraint JOIN pg_class ON pg_class.oid = conrelid
     WHERE contype = 'f' AND connamespace = ${OUR_SCHEMA}`,
  );
  return rows;
}
