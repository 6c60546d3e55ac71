import { createHmac } from 'node:crypto';
import { DEFAULT_LIMITS, HttpClient, loginIn } from './http-client';
import { failureOf, isSuccess } from './replies';

export interface Webhook {
  url: string;
  secret: string;
}

const LIMITS = { ...DEFAULT_LIMITS, timeoutMs: 15_000 };

/** Sends a signed event once, and follows no redirect. Errors are as a driver's, and hold nothing of the reply's body. */
export async function postEvent({ url: address, secret }: Webhook, event: object): Promise<void> {
  const service = 'The webhook';
  const url = new URL(address);
  const signature = createHmac('sha256', secret).update(JSON.stringify(event)).digest('hex');
  const headers = { ...loginIn(url), 'x-headroom-signature': `sha256=${signature}` };
  const http = new HttpClient(null, LIMITS);
  try {
    const reply = await http.send({ service, method: 'POST', url, headers, body: event });
    if (!isSuccess(reply)) throw failureOf(service, reply, undefined);
  } finally {
    await http.close();
  }
}
