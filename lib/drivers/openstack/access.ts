import { readOpenstackAccess } from '@/lib/formats/credentials/openstack-access';
import { DEFAULT_API_DATABASE, DEFAULT_CELL_DATABASE } from '@/lib/formats/nova-database/query';
import {
  type Database,
  type DatabaseAccess,
  databaseNameSchema,
  type Entered,
  type OpenstackAccess,
  openstackAccessSchema,
} from '@/lib/model/connection';
import type { LoginFacts } from '@/lib/model/connection-view';
import { invalid, parseInput } from '@/lib/model/errors';
import { addressOf } from './database';

export function openstackAccess(
  entered: Entered,
  stored: OpenstackAccess | undefined,
): OpenstackAccess {
  const base = openstackLogin(entered, stored);
  const pasted = entered.credentials ? base : undefined;
  const keptWebhook = entered.removeWebhook ? null : stored?.powerWebhook;
  return parseInput(openstackAccessSchema, {
    ...base,
    region: entered.region ?? pasted?.region,
    interface: entered.interface ?? base.interface,
    ca: entered.ca ?? pasted?.ca,
    image: entered.image,
    network: entered.network,
    powerWebhook: entered.powerWebhook ?? keptWebhook,
    database: databaseAccess(entered, stored?.database),
  });
}

const MYSQL_PORT = 3306;

function databaseAccess(
  entered: Entered,
  stored: DatabaseAccess | undefined,
): DatabaseAccess | undefined {
  const { databaseAddress, databaseUser, databasePassword } = entered;
  if (!databaseAddress) return undefined;
  if (!databaseUser) throw invalid("Enter the user of Nova's database.", 'databaseUser');
  const locate = (field: 'apiDatabase' | 'cellDatabases', entry: string): Database => {
    const slash = entry.lastIndexOf('/');
    const name = entry.slice(slash + 1);
    if (!databaseNameSchema.safeParse(name).success)
      throw invalid(`"${name}" is not the name of a database.`, field);
    return {
      ...(slash < 0
        ? serverAt(databaseAddress, 'databaseAddress')
        : serverAt(entry.slice(0, slash), field)),
      name,
    };
  };
  const cells = entered.cellDatabases?.match(/[^\s,]+/g) ?? [DEFAULT_CELL_DATABASE];
  const access = {
    api: locate('apiDatabase', entered.apiDatabase ?? DEFAULT_API_DATABASE),
    cells: [...new Set(cells)].map((entry) => locate('cellDatabases', entry)),
    user: databaseUser,
    usesTls: !entered.databaseWithoutTls,
  };
  const password =
    databasePassword ?? (stored && mayReusePassword(stored, access) ? stored.password : undefined);
  if (password) return { ...access, password };
  const why = stored
    ? ' The stored one goes only to the same servers, and never without TLS anew.'
    : '';
  throw invalid(`Enter the password of Nova's database.${why}`, 'databasePassword');
}

function serverAt(address: string, field: string): Omit<Database, 'name'> {
  const [, bracketed, plain, port] =
    /^(?:\[([\da-f:]+)\]|([\w.-]+))(?::(\d{1,5}))?$/i.exec(address) ?? [];
  const host = bracketed ?? plain;
  if (!host) throw invalid("Give the database's address as a host, or as host:port.", field);
  return { host, port: port ? Number(port) : MYSQL_PORT };
}

function mayReusePassword(
  stored: DatabaseAccess,
  wanted: Omit<DatabaseAccess, 'password'>,
): boolean {
  const known = [stored.api, ...stored.cells].map(addressOf);
  const areKnown = [wanted.api, ...wanted.cells].every((each) => known.includes(addressOf(each)));
  return areKnown && (wanted.usesTls || !stored.usesTls);
}

function databaseFacts({ api, cells, user, usesTls }: DatabaseAccess): LoginFacts['database'] {
  const address = addressOf(api);
  const entries = cells.map((cell) =>
    addressOf(cell) === address ? cell.name : `${addressOf(cell)}/${cell.name}`,
  );
  return { address, user, usesTls, api: api.name, cells: entries.join(', ') };
}

function openstackLogin(
  { credentials, cloud, password }: Entered,
  stored: OpenstackAccess | undefined,
): OpenstackAccess {
  if (credentials) return readOpenstackAccess(credentials, { cloud, password });
  if (!stored) throw invalid('Paste clouds.yaml or an openrc.', 'credentials');
  if (!password) return stored;
  const secret = stored.login.method === 'password' ? { password } : { secret: password };
  return { ...stored, login: { ...stored.login, ...secret } };
}

export function openstackFacts(access: OpenstackAccess): LoginFacts {
  return {
    login: nameOfLogin(access.login),
    region: access.region,
    interface: access.interface,
    image: access.image,
    network: access.network,
    webhookOrigin: access.powerWebhook && new URL(access.powerWebhook).origin,
    ...(access.database && { database: databaseFacts(access.database) }),
  };
}

function nameOfLogin(login: OpenstackAccess['login']): string {
  const nameOf = (named: { id: string } | { name: string }) =>
    'name' in named ? named.name : named.id;
  return login.method === 'password'
    ? `${nameOf(login.user)}, in project ${nameOf(login.project)}`
    : `application credential ${nameOf(login.credential)}`;
}
