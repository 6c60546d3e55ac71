import { connect } from 'node:net';
import { rootCertificates } from 'node:tls';
import { type Connection, createConnection, type RowDataPacket } from 'mysql2/promise';
import { apiStatement, cellStatement } from '@/lib/formats/nova-database/query';
import { joinRows, type NovaRows, readNovaRows } from '@/lib/formats/nova-database/rows';
import { propertyOf } from '@/lib/model/collections';
import type { Database, DatabaseAccess } from '@/lib/model/connection';
import { isHeadroomError } from '@/lib/model/errors';
import { messageOf, Refusal } from '../http/failures';

const CONNECT_TIMEOUT_MS = 20_000;
const QUERY_TIMEOUT_MS = 120_000;

/** Past this many servers, all requests are read. */
const MOST_SERVERS_NAMED = 2000;

export function addressOf({ host, port }: Pick<Database, 'host' | 'port'>): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** With `serverIds`, the requests of other servers may be left out. */
export async function readDatabase(
  access: DatabaseAccess,
  ca: string | null,
  serverIds?: string[],
): Promise<NovaRows> {
  const named = serverIds && serverIds.length <= MOST_SERVERS_NAMED ? serverIds : undefined;
  const parts = [await select(access, ca, access.api, apiStatement(access.api.name, named))];
  for (const cell of access.cells)
    parts.push(await select(access, ca, cell, cellStatement(cell.name)));
  return joinRows(parts);
}

async function select(
  access: DatabaseAccess,
  ca: string | null,
  database: Database,
  sql: string,
): Promise<NovaRows> {
  const { host, port } = database;
  let connection: Connection | undefined;
  try {
    connection = await createConnection({
      host,
      port,
      user: access.user,
      password: access.password,
      connectTimeout: CONNECT_TIMEOUT_MS,
      // Given an IP address, mysql2 lets Node.js check the certificate against "localhost" unless the socket names its host.
      stream: () => Object.assign(connect(port, host), { _host: host }),
      ssl: access.usesTls
        ? {
            ca: ca ? [...rootCertificates, ca] : undefined,
            rejectUnauthorized: true,
            verifyIdentity: true,
          }
        : undefined,
      flags: ['-LOCAL_FILES'],
    });
    const [rows] = await connection.query<RowDataPacket[]>({
      sql,
      rowsAsArray: true,
      timeout: QUERY_TIMEOUT_MS,
    });
    return readNovaRows(rows.map((row) => String(row[0])));
  } catch (error) {
    throw refusalOf(error, `Nova's database ${database.name} at ${addressOf(database)}`);
  } finally {
    connection?.destroy();
  }
}

/** The server's own messages name the account, table or column, and never the password. */
function refusalOf(error: unknown, what: string): Refusal {
  const code = String(propertyOf(error, 'code'));
  const cause = (messageOf(error) || code).replace(/\.?$/, '.');
  if (isHeadroomError(error)) return new Refusal(`${what} cannot be read. ${cause}`, 'address');
  if (code === 'HANDSHAKE_NO_SSL_SUPPORT')
    return new Refusal(
      `${what} offers no TLS. Switch that on there, or tick "Without TLS".`,
      'certificate',
    );
  if (code === 'HANDSHAKE_SSL_ERROR')
    return new Refusal(
      `The certificate of ${what} cannot be verified: ${cause} Paste its authority's certificate.`,
      'certificate',
    );
  if (code === 'ER_ACCESS_DENIED_ERROR')
    return new Refusal(`${what} refuses the login. ${cause}`, 'login');
  if (/ACCESS_DENIED|NO_SUCH_TABLE|BAD_DB/.test(code))
    return new Refusal(
      `${what} cannot be read: ${cause} Check its name, and the account's GRANT lines.`,
      'rights',
    );
  return new Refusal(`${what} does not answer: ${cause}`, 'address');
}
