import type { z } from 'zod';
import { printable } from '../clean-text';
import { refusalFor } from './failures';
import type { Reply } from './http-client';

const MAX_REASON_LENGTH = 500;

export function isSuccess({ status }: Reply): boolean {
  return status >= 200 && status < 300;
}

/** Below 500 the cloud did nothing. From there on, it may have. */
export function failureOf(service: string, reply: Reply, reason: string | undefined): Error {
  const { status } = reply;
  const said = reason ? `: ${printable(reason, MAX_REASON_LENGTH)}` : '.';
  if (status >= 500) return new Error(`${service} failed (HTTP ${status})${said}`);
  if (status >= 400) return refusalFor(status, `${service} refused (HTTP ${status})${said}`);
  return refusalFor(
    status,
    `${service} points to another address (HTTP ${status}), and Headroom sends no credentials there. Check the address.`,
  );
}

export function parseReply<Schema extends z.ZodType>(
  service: string,
  schema: Schema,
  body: unknown,
): z.output<Schema> {
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  const path = result.error.issues[0]?.path.join('.');
  throw new Error(
    path
      ? `${service} gave an answer that Headroom cannot read, at ${path}.`
      : `What answers there is not ${service}. Check the address.`,
  );
}

export type Query = Record<string, string | number | string[] | undefined>;

/** `base` with more path, and with this query in place of its own. */
export function urlOf(base: string, path: string, query: Query = {}): URL {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/\/+$/, '') + path;
  url.search = '';
  for (const [key, value] of Object.entries(query)) {
    for (const each of [value ?? []].flat()) url.searchParams.append(key, String(each));
  }
  return url;
}

/** A template tag for paths, which keeps each value within its own segment. */
export function route(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}
