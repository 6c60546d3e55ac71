import { z } from 'zod';
import { beforeSending, Refusal } from '@/lib/drivers/http/failures';
import type { HttpClient, HttpRequest, Reply } from '@/lib/drivers/http/http-client';
import { Renewable } from '@/lib/drivers/http/renewable';
import { failureOf, isSuccess, parseReply, type Query, urlOf } from '@/lib/drivers/http/replies';
import { propertyOf } from '@/lib/model/collections';
import type { OpenstackAccess } from '@/lib/model/connection';
import { endpointOf, keystoneUrl, signIn, type Token } from './keystone';
import { NEWEST_MICROVERSION, OLDEST_MICROVERSION } from './microversions';

const SERVICE_NAMES = {
  identity: 'Keystone',
  compute: 'Nova',
  placement: 'Placement',
  image: 'Glance',
  network: 'Neutron',
};
export type Service = keyof typeof SERVICE_NAMES;

/** The first with nested providers, and far older than any Nova that we support. */
const PLACEMENT_VERSION = 14;

const versionSchema = z.object({ version: z.object({ version: z.string().regex(/^2\.\d+$/) }) });

const REST_AFTER_FAILURE_MS = 15 * 60_000;

export interface NovaWrite {
  /** Where it is not Nova. */
  service?: Service;
  method: Exclude<HttpRequest['method'], 'GET'>;
  path: string;
  body?: object;
  /** In place of the negotiated one. */
  microversion?: number;
}

/** Signed-in calls to the services of one cloud, in one project. */
export class Session {
  /** Nova's. */
  readonly clock = new CloudClock();
  private readonly tokens: Renewable<Token>;
  private readonly restingUntil = new Map<Service, number>();
  private readonly offer = new Renewable(() => this.askForMicroversion());

  constructor(
    readonly http: HttpClient,
    readonly access: OpenstackAccess,
    projectId?: string,
  ) {
    this.tokens = new Renewable(() => signIn(http, access, projectId));
  }

  identity(): Promise<Pick<Token, 'user' | 'project'>> {
    return this.tokens.get();
  }

  /** The highest microversion that Nova offers. */
  async offered(): Promise<number> {
    return (await this.offer.get()).highest;
  }

  async get<Schema extends z.ZodType>(
    service: Service,
    path: string,
    schema: Schema,
    query?: Query,
    microversion?: number,
  ): Promise<z.output<Schema>> {
    const headers = await this.versionHeader(service, microversion);
    const reply = await this.call(service, { method: 'GET', headers }, (base) =>
      urlOf(withoutVersion(service, base), path, query),
    );
    return parseReply(SERVICE_NAMES[service], schema, reply.body);
  }

  /**
   * For what a read can do without. Undefined if the service fails, and then for a while, so that
   * one which is out of reach does not hold up every sync.
   */
  async ifAnswered<T>(service: Service, ask: () => Promise<T>): Promise<T | undefined> {
    if (Date.now() < (this.restingUntil.get(service) ?? 0)) return undefined;
    try {
      return await ask();
    } catch {
      this.restingUntil.set(service, Date.now() + REST_AFTER_FAILURE_MS);
      return undefined;
    }
  }

  async write({
    service = 'compute',
    method,
    path,
    body,
    microversion,
  }: NovaWrite): Promise<Reply> {
    const headers = await beforeSending(() => this.versionHeader(service, microversion));
    return this.call(service, { method, headers, body }, (base) => urlOf(base, path));
  }

  private async versionHeader(service: Service, wanted?: number) {
    if (service === 'placement')
      return { 'openstack-api-version': `placement 1.${wanted ?? PLACEMENT_VERSION}` };
    if (service !== 'compute') return undefined;
    return {
      'openstack-api-version': `compute 2.${Math.min(wanted ?? NEWEST_MICROVERSION, await this.offered())}`,
    };
  }

  private async askForMicroversion() {
    // Older catalogs put the project's id after the version.
    const reply = await this.call('compute', { method: 'GET' }, (base) =>
      urlOf(base.replace(/(\/v2(\.1)?)\/[^/]+\/?$/, '$1'), '/'),
    );
    const { version } = parseReply('Nova', versionSchema, reply.body).version;
    const highest = Number(version.slice('2.'.length));
    if (highest < OLDEST_MICROVERSION) {
      const needed = `Headroom needs 2.${OLDEST_MICROVERSION} (Ussuri) or later`;
      throw new Refusal(`Nova offers microversion ${version}, and ${needed}.`, 'address');
    }
    // Asked again now and then, so that an upgrade is noticed.
    return { highest, renewAt: Date.now() + 3_600_000 };
  }

  private async call(
    service: Service,
    request: Pick<HttpRequest, 'method' | 'headers' | 'body'>,
    locate: (base: string) => URL,
  ): Promise<Reply> {
    const { access } = this;
    const name = SERVICE_NAMES[service];
    const reply = await this.tokens.use((token) =>
      this.http.send({
        ...request,
        service: name,
        url: locate(
          service === 'identity'
            ? keystoneUrl(access)
            : withVersion(service, endpointOf(token, service, access)),
        ),
        headers: { ...request.headers, 'x-auth-token': token.secret },
      }),
    );
    if (!isSuccess(reply)) throw failureOf(name, reply, reasonIn(reply.body));
    if (service === 'compute') this.clock.note(reply);
    return reply;
  }
}

/** A catalog may list Nova's root, where it only offers its versions. 2.1 is the one in use. */
function withVersion(service: Service, base: string): string {
  const lacksVersion = service === 'compute' && !/\/v2(\.\d+)?(\/|$)/.test(new URL(base).pathname);
  return lacksVersion ? `${base.replace(/\/$/, '')}/v2.1` : base;
}

/** Catalogs list Glance and Neutron with or without a version, and our paths name it. */
function withoutVersion(service: Service, base: string): string {
  return service === 'image' || service === 'network' ? base.replace(/\/v2(\.0)?\/?$/, '') : base;
}

/** Nova and Keystone wrap a `message` in a key that varies. Placement lists `errors`. */
function reasonIn(body: unknown): string | undefined {
  const [wrapped] = Object.values(body ?? {}).flat();
  const reason = propertyOf(wrapped, 'message') ?? propertyOf(wrapped, 'detail');
  return typeof reason === 'string' ? reason.replace(/\s+/g, ' ') : undefined;
}

/** A cloud stamps its records by its own clock, which may differ from ours by any amount. */
class CloudClock {
  private aheadMs = 0;

  /** The header is in whole seconds and a little old, so our reckoning is never ahead. */
  note(reply: Reply): void {
    const stamped = Date.parse(reply.header('date') ?? '');
    if (!Number.isNaN(stamped)) this.aheadMs = stamped - Date.now();
  }

  /** What the cloud's clock showed at a moment of ours, in epoch milliseconds. */
  at(moment: Date): number {
    return moment.getTime() + this.aheadMs;
  }

  now(): number {
    return this.at(new Date());
  }
}
