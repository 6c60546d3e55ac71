import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Agent, fetch } from 'undici';
import { parse } from 'yaml';

// Plain calls to OpenStack, sharing no code with the driver whose results they check.

const FOLDERS = ['.', join(homedir(), '.config/openstack'), '/etc/openstack'];

function findFile(override, stem) {
  const names = FOLDERS.flatMap((folder) =>
    ['yaml', 'yml', 'json'].map((end) => join(folder, `${stem}.${end}`)),
  );
  return [override, ...names].find((path) => path && existsSync(path));
}

/** The cloud that OS_CLOUD names, found as the `openstack` client finds it. */
export function findCloud(
  { OS_CLOUD: name, OS_CLIENT_CONFIG_FILE, OS_CLIENT_SECURE_FILE } = process.env,
) {
  const path = findFile(OS_CLIENT_CONFIG_FILE, 'clouds');
  if (!path) throw new Error(`There is no clouds.yaml in ${FOLDERS.join(', ')}.`);
  const text = readFileSync(path, 'utf8');
  const cloud = parse(text).clouds?.[name];
  if (!cloud) throw new Error(`${path} has no cloud named ${name}.`);
  const secure = findFile(OS_CLIENT_SECURE_FILE, 'secure');
  const auth = {
    ...cloud.auth,
    ...(secure && parse(readFileSync(secure, 'utf8')).clouds?.[name]?.auth),
  };
  if (!auth.password)
    throw new Error(`${name} needs a password, to act in a project made for the tests.`);
  return { ...cloud, name, text, auth, ca: cloud.cacert && readFileSync(cloud.cacert, 'utf8') };
}

const VERSIONS = { compute: 'compute 2.87', placement: 'placement 1.14' };

export class Api {
  constructor(cloud, { user, projectId } = {}) {
    const { auth } = cloud;
    const domain = (of) =>
      auth[`${of}_domain_name`]
        ? { name: auth[`${of}_domain_name`] }
        : { id: auth[`${of}_domain_id`] ?? 'default' };
    const id = projectId ?? auth.project_id;
    this.cloud = cloud;
    this.keystone = auth.auth_url.replace(/(\/v3)?\/*$/, '/v3');
    this.dispatcher = new Agent({ connect: { ca: cloud.ca } });
    this.login = {
      identity: {
        methods: ['password'],
        password: {
          user: user ?? { name: auth.username, password: auth.password, domain: domain('user') },
        },
      },
      scope: { project: id ? { id } : { name: auth.project_name, domain: domain('project') } },
    };
  }

  async signIn() {
    const reply = await this.request(
      'POST',
      `${this.keystone}/auth/tokens`,
      {},
      { auth: this.login },
    );
    if (reply.status !== 201) throw new Error(`Keystone answered ${reply.status}: ${reply.text}`);
    this.token = { ...JSON.parse(reply.text).token, secret: reply.headers.get('x-subject-token') };
    return this;
  }

  /** With the token that it has now, however old. */
  callOnce(service, method, path, body) {
    const headers = { 'x-auth-token': this.token.secret };
    if (VERSIONS[service]) headers['openstack-api-version'] = VERSIONS[service];
    return this.request(method, this.endpoint(service) + path, headers, body);
  }

  async call(service, method, path, body) {
    let reply = await this.callOnce(service, method, path, body);
    if (reply.status === 401)
      reply = await (await this.signIn()).callOnce(service, method, path, body);
    if (reply.status >= 400)
      throw new Error(`${method} ${path} answered ${reply.status}: ${reply.text}`);
    return reply.text ? JSON.parse(reply.text) : undefined;
  }

  nova = (method, path, body) => this.call('compute', method, path, body);
  identity = (method, path, body) => this.call('identity', method, path, body);
  placement = (path) => this.call('placement', 'GET', path);

  /** Every page of one of Nova's lists. */
  async list(path, key) {
    const items = [];
    for (let query = ''; ; ) {
      const page = await this.nova('GET', query ? path.split('?')[0] + query : path);
      items.push(...page[key]);
      const next = page[`${key}_links`]?.find(({ rel }) => rel === 'next');
      if (!next) return items;
      query = new URL(next.href).search;
    }
  }

  endpoint(type) {
    if (type === 'identity') return this.keystone;
    const { interface: wanted = 'public', region_name: region } = this.cloud;
    const { endpoints } = this.token.catalog.find((service) => service.type === type);
    const found = endpoints.find(
      (each) => each.interface === wanted && (!region || each.region === region),
    );
    return found.url.replace(/\/$/, '');
  }

  async request(method, url, headers, body) {
    const response = await fetch(url, {
      method,
      dispatcher: this.dispatcher,
      headers: { ...headers, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    return { status: response.status, headers: response.headers, text: await response.text() };
  }
}
