import { randomUUID } from 'node:crypto';
import { ovirtAccessSchema } from '@/lib/model/connection';
import { startLocalServer } from '../local-server';
import { advance, HOST_ACTIONS, VM_ACTIONS } from './actions';
import { defaultInventory } from './inventory';
import { read } from './reads';

export { affinityGroup, engineCluster, engineHost, engineVm } from './inventory';

const ADMIN = 'admin@internal';
/** Signs in with the same password, and may see nothing. */
export const PLAIN_USER = 'user@internal';
const PASSWORD = 'engine p&ss=word';

const API = '/ovirt-engine/api';

/**
 * A stand-in for an oVirt engine on loopback, written from the API's model. `options` replace
 * parts of `defaultInventory()` and the settings below. A test may change `engine` at any time.
 * `access` connects to it.
 */
export async function startOvirtEngine(options = {}) {
  const engine = {
    ...defaultInventory(),
    commandMs: 100,
    migrationMs: 300,
    /** Starts on these hosts and migrations to them fail. */
    failingHosts: [],
    /** Clear it to end every login. */
    logins: new Map(),
    tasks: [],
    events: [],
    /** Stands between a request and its answer, to delay, lose or replace either. */
    intercept: (_request, answer) => answer(),
    ...options,
  };
  const server = await startLocalServer((request) =>
    engine.intercept(request, () => answer(engine, request)),
  );
  const access = ovirtAccessSchema.parse({
    platform: 'ovirt',
    url: server.url + API,
    username: ADMIN,
    password: PASSWORD,
  });
  return { ...server, access, engine };
}

function answer(engine, { method, url, headers, text, body }) {
  if (url.pathname === '/ovirt-engine/sso/oauth/token')
    return signIn(engine, new URLSearchParams(text));
  if (!url.pathname.startsWith(API)) return { status: 404 };
  const user = engine.logins.get(headers.authorization?.replace('Bearer ', ''));
  if (!user) return { status: 401 };
  if (user !== ADMIN) {
    const detail = 'Query execution failed due to insufficient permissions.';
    return { status: 400, body: { reason: 'Operation Failed', detail } };
  }

  advance(engine);
  const path = url.pathname.slice(API.length);
  const segments = path.split('/').slice(1).map(decodeURIComponent);
  if (method === 'GET') {
    const found = engine.replies[path] ?? read(engine, segments, url.searchParams.get('search'));
    return found ? { body: found } : { status: 404 };
  }
  const [collection, id, name] = segments;
  const subject = engine[collection]?.find((item) => item.id === id);
  const action = { vms: VM_ACTIONS, hosts: HOST_ACTIONS }[collection]?.[name];
  if (!subject || !action) return { status: 404 };
  return action(engine, subject, body, headers['correlation-id']);
}

function signIn(engine, form) {
  const username = form.get('username');
  const isValid =
    form.get('grant_type') === 'password' &&
    form.get('scope') === 'ovirt-app-api' &&
    form.get('password') === PASSWORD &&
    [ADMIN, PLAIN_USER].includes(username);
  if (!isValid) {
    return {
      status: 400,
      body: { error_code: 'access_denied', error: 'Cannot authenticate user.' },
    };
  }
  const token = randomUUID();
  engine.logins.set(token, username);
  return { body: { access_token: token, token_type: 'bearer' } };
}
