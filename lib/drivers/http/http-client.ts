import { unescape as unescapeUrl } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { rootCertificates } from 'node:tls';
import pLimit from 'p-limit';
import { Agent, request } from 'undici';
import { jsonOrUndefined } from '@/lib/model/errors';
import { networkFailure, Refusal, Silence } from './failures';

export interface HttpLimits {
  /** For one request, from connecting to the last byte. */
  timeoutMs: number;
  /** How many reads may be under way at once. */
  concurrency: number;
  /** The wait before each further try of a read. */
  backoffMs: number[];
}

export const DEFAULT_LIMITS: HttpLimits = {
  timeoutMs: 60_000,
  concurrency: 6,
  backoffMs: [250, 1000, 3000],
};

/** For a test that someone is waiting for. */
export const TEST_LIMITS: HttpLimits = { ...DEFAULT_LIMITS, timeoutMs: 20_000, backoffMs: [] };

const SIGN_IN_TIMEOUT_MS = 20_000;
const CONNECT_TIMEOUT_MS = 10_000;
const MAX_RETRY_AFTER_MS = 60_000;
const MAX_REPLY_BYTES = 256 * 1024 ** 2;
const MAX_REDIRECTS = 3;
const PASSING_STATUSES = [429, 500, 502, 503, 504];

export interface HttpRequest {
  /** Who is asked, for messages: "Nova". */
  service: string;
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  url: URL;
  headers?: Record<string, string>;
  /** Sent as JSON, unless it is a form. */
  body?: object;
  /** It does no harm when it arrives twice. If it gets no answer soon, nothing else would either. */
  signsIn?: boolean;
}

export interface Reply {
  status: number;
  header(name: string): string | undefined;
  /** Undefined unless the reply is JSON. */
  body: unknown;
}

/** Reads are bounded and tried again. A write is sent once, and never queues behind reads. */
export class HttpClient {
  private readonly agent: Agent;
  private readonly limitReads: ReturnType<typeof pLimit>;
  private readonly closing = new AbortController();

  constructor(
    ca: string | null,
    private readonly limits: HttpLimits,
  ) {
    this.limitReads = pLimit(limits.concurrency);
    this.agent = new Agent({
      maxResponseSize: MAX_REPLY_BYTES,
      connect: { timeout: CONNECT_TIMEOUT_MS, ca: ca ? [...rootCertificates, ca] : undefined },
    });
  }

  send(call: HttpRequest): Promise<Reply> {
    if (call.method === 'GET') return this.limitReads(() => this.follow(call));
    return call.signsIn ? this.persist(call) : this.exchange(call);
  }

  /**
   * Works through a list a few items at a time, and starts none after one has failed. Other
   * reads thus never queue behind the whole list.
   */
  async map<Item, Result>(
    items: readonly Item[],
    work: (item: Item) => Promise<Result>,
    onDone?: (done: number) => void,
  ): Promise<Result[]> {
    const limit = pLimit(this.limits.concurrency);
    let done = 0;
    try {
      return await limit.map(items, async (item) => {
        const result = await work(item);
        onDone?.(++done);
        return result;
      });
    } finally {
      limit.clearQueue();
    }
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.agent.destroy();
  }

  /** A redirect to another origin is not followed, since the token would go with it. */
  private async follow(call: HttpRequest, redirects = 0): Promise<Reply> {
    const reply = await this.persist(call);
    const location = reply.status >= 301 && reply.status <= 308 && reply.header('location');
    if (!location || redirects === MAX_REDIRECTS) return reply;
    const url = URL.canParse(location, call.url) ? new URL(location, call.url) : null;
    return url?.origin === call.url.origin ? this.follow({ ...call, url }, redirects + 1) : reply;
  }

  /** undici's interceptor comes back sooner than a long Retry-After asks, and never after a time-out. */
  private async persist(call: HttpRequest): Promise<Reply> {
    for (const backoffMs of this.limits.backoffMs) {
      let askedMs = 0;
      try {
        const reply = await this.exchange(call);
        askedMs = retryAfterMs(reply);
        if (!PASSING_STATUSES.includes(reply.status) || askedMs > MAX_RETRY_AFTER_MS) return reply;
      } catch (error) {
        const isLasting =
          (error instanceof Refusal && error.problem === 'certificate') ||
          (error instanceof Silence && call.signsIn);
        if (isLasting || this.closing.signal.aborted) throw error;
      }
      await sleep(Math.max(backoffMs, askedMs), undefined, { signal: this.closing.signal });
    }
    return this.exchange(call);
  }

  private async exchange(call: HttpRequest): Promise<Reply> {
    const { service, method, url, headers, body, signsIn } = call;
    const timeoutMs = Math.min(this.limits.timeoutMs, signsIn ? SIGN_IN_TIMEOUT_MS : Infinity);
    const isForm = body instanceof URLSearchParams;
    const type = isForm ? 'application/x-www-form-urlencoded' : 'application/json';
    try {
      const response = await request(url, {
        dispatcher: this.agent,
        method,
        headers: {
          accept: 'application/json',
          'user-agent': 'headroom',
          ...(body && { 'content-type': type }),
          ...headers,
        },
        body: isForm ? body.toString() : JSON.stringify(body),
        signal: AbortSignal.timeout(timeoutMs),
      });
      return {
        status: response.statusCode,
        header: (name) => response.headers[name]?.toString(),
        body: jsonOrUndefined(await response.body.text()),
      };
    } catch (error) {
      throw networkFailure(error, service, url);
    }
  }
}

/** The header holds seconds or a date. */
function retryAfterMs(reply: Reply): number {
  const text = reply.header('retry-after') ?? '';
  if (/^\d+$/.test(text)) return Number(text) * 1000;
  return Date.parse(text) - (Date.parse(reply.header('date') ?? '') || Date.now()) || 0;
}

/** The header for the user and password in an address, if it has them. */
export function loginIn(url: URL): Record<string, string> {
  if (!url.username) return {};
  const login = Buffer.from(unescapeUrl(`${url.username}:${url.password}`)).toString('base64');
  return { authorization: `Basic ${login}` };
}
