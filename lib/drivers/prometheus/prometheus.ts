import { z } from 'zod';
import { propertyOf } from '@/lib/model/collections';
import { invalid } from '@/lib/model/errors';
import type { PrometheusSettings } from '@/lib/model/usage';
import { HttpClient, type HttpLimits } from '../http/http-client';
import { failureOf, isSuccess, parseReply, urlOf } from '../http/replies';

const SERVICE = 'Prometheus';

/** The next fetch is only minutes away, so a failed one is not tried again. */
const LIMITS: HttpLimits = { timeoutMs: 30_000, concurrency: 1, backoffMs: [] };

const answerSchema = z.object({
  status: z.literal('success'),
  data: z.object({ resultType: z.string(), result: z.unknown() }),
});

const vectorSchema = z.array(
  z.object({ metric: z.record(z.string(), z.string()), value: z.tuple([z.number(), z.string()]) }),
);

export interface Series {
  labels: Map<string, string>;
  value: number;
}

/** Prometheus, or whatever speaks its query API. No error of its holds the secret. */
export class Prometheus {
  private readonly http: HttpClient;

  constructor(
    private readonly access: Pick<PrometheusSettings, 'url' | 'username' | 'ca'>,
    private readonly secret: string | null,
  ) {
    this.http = new HttpClient(access.ca, LIMITS);
  }

  /** The series now, without those whose value is no amount, such as NaN. `name` is for messages. */
  async query(name: string, query: string): Promise<Series[]> {
    const reply = await this.http.send({
      service: SERVICE,
      method: 'GET',
      url: urlOf(this.access.url, '/api/v1/query', { query }),
      headers: this.headers(),
    });
    if (!isSuccess(reply)) {
      const said = propertyOf(reply.body, 'error');
      const reason = typeof said === 'string' ? `in ${name}, ${this.masked(said)}` : undefined;
      throw failureOf(SERVICE, reply, reason);
    }
    if (propertyOf(reply.body, 'status') !== 'success')
      throw invalid(`What answers there is not ${SERVICE}. Check the address.`);
    const { resultType, result } = parseReply(SERVICE, answerSchema, reply.body).data;
    if (resultType !== 'vector')
      throw invalid(`The answer to ${name} must be an instant vector: one value for each series.`);
    return parseReply(SERVICE, vectorSchema, result)
      .map(({ metric, value }) => ({
        labels: new Map(Object.entries(metric)),
        value: Number(value[1]),
      }))
      .filter(({ value }) => Number.isFinite(value) && value >= 0);
  }

  close(): Promise<void> {
    return this.http.close();
  }

  private headers(): Record<string, string> {
    const { username } = this.access;
    if (username === null) return this.secret ? { authorization: `Bearer ${this.secret}` } : {};
    const pair = Buffer.from(`${username}:${this.secret ?? ''}`).toString('base64');
    return { authorization: `Basic ${pair}` };
  }

  /** A proxy in front may quote what it was sent. */
  private masked(text: string): string {
    return this.secret ? text.replaceAll(this.secret, '…') : text;
  }
}
