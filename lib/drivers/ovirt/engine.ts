import { z } from 'zod';
import type { OvirtAccess } from '@/lib/model/connection';
import { listNames } from '@/lib/model/words';
import { Refusal } from '../http/failures';
import type { HttpClient, HttpRequest } from '../http/http-client';
import { Renewable } from '../http/renewable';
import { failureOf, isSuccess, parseReply, type Query, urlOf } from '../http/replies';
import { clusterSchema, type EngineCluster, listOf, outcomeSchema } from './schemas';

const SERVICE = 'The oVirt engine';

const loginSchema = z.object({ access_token: z.string(), error: z.unknown() }).partial().catch({});

/** Signed-in calls to one engine. */
export class Engine {
  private readonly base: string;
  private readonly tokens = new Renewable(() => this.signIn());

  constructor(
    readonly http: HttpClient,
    private readonly access: OvirtAccess,
  ) {
    this.base = urlOf(access.url, '').href.replace(/(\/ovirt-engine(\/.*)?|\/)?$/, '/ovirt-engine');
  }

  async get<Schema extends z.ZodType>(path: string, schema: Schema, query?: Query) {
    const url = urlOf(this.base, `/api${path}`, query);
    return parseReply(SERVICE, schema, await this.call({ method: 'GET', url }));
  }

  /** The engine files its jobs and events under `correlationId`. */
  async act(path: string, body: object, correlationId?: string): Promise<void> {
    const headers = correlationId ? { 'correlation-id': correlationId } : undefined;
    await this.call({ method: 'POST', url: urlOf(this.base, `/api${path}`), headers, body });
  }

  clusters(): Promise<EngineCluster[]> {
    return this.get('/clusters', listOf('cluster', clusterSchema));
  }

  /** The cluster that the connection is for. */
  async cluster(): Promise<EngineCluster> {
    const clusters = await this.clusters();
    const wanted = this.access.cluster;
    const [found, another] = clusters.filter(({ name }) => wanted === null || name === wanted);
    if (found && !another) return found;
    const problem = wanted === null ? 'Choose a cluster.' : `There is no cluster named ${wanted}.`;
    const names = listNames(clusters.map(({ name }) => name)) || 'none';
    throw new Refusal(`${problem} The engine has ${names}.`, 'address');
  }

  /** In one call: the engine's pages have no cursor, and skip objects when the list changes. */
  async listIn<Item extends z.ZodType<{ cluster?: { id: string } }>>(
    cluster: EngineCluster,
    kind: 'host' | 'vm',
    item: Item,
  ): Promise<z.output<Item>[]> {
    const search = /^[\w.-]+$/.test(cluster.name) ? `cluster=${cluster.name}` : undefined;
    const items = await this.get(`/${kind}s`, listOf(kind, item), { search });
    return items.filter((each) => each.cluster?.id === cluster.id);
  }

  private async call(request: Omit<HttpRequest, 'service'>): Promise<unknown> {
    const reply = await this.tokens.use(({ secret }) =>
      this.http.send({
        ...request,
        service: SERVICE,
        // Unless told not to filter, the engine shows a plain user a part of each list.
        headers: { ...request.headers, authorization: `Bearer ${secret}`, filter: 'false' },
      }),
    );
    const { status, fault, ...bare } = outcomeSchema.parse(reply.body);
    if (isSuccess(reply) && status !== 'failed') return reply.body;
    const { detail, reason } = fault ?? bare;
    const said = (detail ?? reason)?.replace(/^\[(.*)\]$/s, '$1');
    if (/insufficient permissions/i.test(said ?? '')) {
      throw new Refusal(
        `The login needs an administrator's role. ${SERVICE} refused it.`,
        'rights',
      );
    }
    throw failureOf(SERVICE, isSuccess(reply) ? { ...reply, status: 409 } : reply, said);
  }

  private async signIn() {
    const { username, password } = this.access;
    const reply = await this.http.send({
      service: SERVICE,
      method: 'POST',
      url: urlOf(this.base, '/sso/oauth/token'),
      body: new URLSearchParams({
        grant_type: 'password',
        scope: 'ovirt-app-api',
        username,
        password,
      }),
      signsIn: true,
    });
    const { access_token: secret, error } = loginSchema.parse(reply.body);
    // A login ends when it has been idle, which the next 401 tells us.
    if (secret) return { secret, renewAt: Infinity };
    if (error || reply.status === 401) {
      const advice =
        'Check the password, and that the user has its profile, as in admin@internal, or admin@ovirt@internalsso with Keycloak.';
      throw new Refusal(`${SERVICE} refused the login. ${advice}`, 'login');
    }
    if (!isSuccess(reply) && reply.status !== 404) throw failureOf(SERVICE, reply, undefined);
    throw new Refusal('What answers there is not an oVirt engine. Check the address.', 'address');
  }
}
