import { expect } from 'vitest';
import { z } from 'zod';
import { handleApi } from '@/lib/api/handle';
import { openApiDocument } from '@/lib/api/openapi';
import { createKey } from '@/lib/services/api/keys';
import { user } from '../allocations';

/** As a client gets it. */
const DOCUMENT = JSON.parse(JSON.stringify(openApiDocument()));

export const OPERATIONS = Object.entries(DOCUMENT.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    ...operation,
    id: operation.operationId,
    path,
    method: method.toUpperCase(),
    parameters: operation.parameters ?? [],
    body: operation.requestBody?.content['application/json'],
  })),
);

export function resolve(node) {
  return node.$ref
    ? node.$ref
        .split('/')
        .slice(1)
        .reduce((at, key) => at[key], DOCUMENT)
    : node;
}

/** The schema with its references filled in, and closed to fields that it does not name. */
function closed(schema) {
  if (Array.isArray(schema)) return schema.map(closed);
  if (typeof schema !== 'object' || schema === null) return schema;
  const node = resolve(schema);
  const copy = Object.fromEntries(Object.entries(node).map(([key, value]) => [key, closed(value)]));
  return node.type === 'object' ? { additionalProperties: false, ...copy } : copy;
}

const validators = new Map();

function expectDocumented(method, pathname, { status, body }) {
  const operation = OPERATIONS.find(
    (each) =>
      each.method === method &&
      new RegExp(`^${each.path.replace(/\{\w+\}/g, '[^/]*')}$`).test(pathname),
  );
  const response =
    status < 400 ? operation?.responses[status] : DOCUMENT.components.responses.Error;
  expect(response, `${method} ${pathname} documents ${status}`).toBeDefined();
  const schema = response.content?.['application/json'].schema;
  if (!schema) return expect(body).toBeUndefined();
  if (!validators.has(schema)) validators.set(schema, z.fromJSONSchema(closed(schema)));
  expect(validators.get(schema).safeParse(body).error?.issues, pathname).toBeUndefined();
}

/** Every reply that a test gets is held against the OpenAPI document. */
export async function send(secret, method, path, body, headers = {}) {
  const url = new URL(path.startsWith('/api/') ? path : `/api/v1${path}`, 'http://127.0.0.1');
  const isRaw =
    typeof body !== 'object' ||
    [ReadableStream, Buffer, FormData].some((kind) => body instanceof kind);
  const response = await handleApi(
    new Request(url, {
      method,
      headers: { ...(secret && { authorization: `Bearer ${secret}` }), ...headers },
      body: isRaw ? body : JSON.stringify(body),
      duplex: 'half',
    }),
  );
  const text = await response.text();
  const { status } = response;
  const reply = {
    status,
    headers: response.headers,
    text,
    body: text ? JSON.parse(text) : undefined,
  };
  expectDocumented(method, url.pathname, reply);
  return { ...reply, error: status >= 400 ? reply.body.error : undefined };
}

/** A new user with a key. */
export async function client(role = 'admin', { owner: given, keyRole = role } = {}) {
  const owner = given ?? (await user(role));
  const secret = await createKey(owner, { name: 'test', role: keyRole, days: 1 });
  const call = (...args) => send(secret, ...args);
  async function ok(...args) {
    const reply = await call(...args);
    expect(reply.error, `${args[0]} ${args[1]}`).toBeUndefined();
    return reply.body;
  }
  return { owner, secret, call, ok };
}

export type Client = Awaited<ReturnType<typeof client>>;
