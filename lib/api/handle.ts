import { createHash } from 'node:crypto';
import { z } from 'zod';
import { invalid } from '@/lib/model/errors';
import { authorise } from '@/lib/services/access';
import { authenticate, type Caller } from '@/lib/services/api/authenticate';
import { type Answer, runOnce } from '@/lib/services/api/idempotency';
import { readMetrics } from '@/lib/services/metrics/read-metrics';
import { API_ROOT, type Endpoint, JsonText, parameterIn } from './endpoint';
import { ENDPOINTS } from './endpoints';
import { refusal, refusalFor } from './errors';
import {
  check,
  pathSchemaOf,
  readBytes,
  readFiles,
  readJson,
  readQuery,
  writeHeadersSchema,
} from './input';
import { OPENAPI_PATH, openApiDocument } from './openapi';

const NOTHING = z.strictObject({});

const NOT_RUN = {
  'other-request': 'idempotency-mismatch',
  'in-progress': 'in-progress',
  lost: 'outcome-unknown',
  'too-many': 'too-many-requests',
} as const;

const SHOWN_ONCE = refusal('conflict', {
  message: 'This was done already, and its secret is shown only once.',
});

/** Answers any request under /api/v1. */
export async function handleApi(request: Request): Promise<Response> {
  const url = new URL(request.url);
  const method = request.method === 'HEAD' ? 'GET' : request.method;
  if (url.pathname === OPENAPI_PATH) {
    if (method !== 'GET') return toResponse(refusal('method-not-allowed'), { allow: 'GET' });
    return toResponse({ status: 200, body: JSON.stringify(openApiDocument()) });
  }

  return route(request, method, url).catch((error) => toResponse(refusalFor(error)));
}

async function route(request: Request, method: string, url: URL): Promise<Response> {
  const caller = await authenticate(request.headers, 'rest');
  const candidates = endpointsAt(url.pathname);
  if (candidates.length === 0) {
    const message = `${API_ROOT} has no such path. ${OPENAPI_PATH} lists those that it has.`;
    return toResponse(refusal('not-found', { message }));
  }
  const endpoint = candidates.find((each) => each.method === method);
  if (!endpoint) {
    const allow = candidates.map((each) => each.method).join(', ');
    return toResponse(refusal('method-not-allowed'), { allow });
  }
  return serve(endpoint, caller, request, url);
}

async function serve(
  endpoint: Endpoint,
  caller: Caller,
  request: Request,
  url: URL,
): Promise<Response> {
  // Before the body is read.
  authorise(caller.actor, endpoint.needs);
  const at = check(pathSchemaOf(endpoint), readParameters(endpoint, url.pathname));
  const query = check(endpoint.query ?? NOTHING, readQuery(url.searchParams));
  const key = endpoint.method === 'GET' ? undefined : idempotencyKeyIn(request.headers);
  const bytes = await readBytes(request, endpoint.largestBodyBytes);
  const files = endpoint.takesFiles ? await readFiles(bytes, request.headers) : [];
  const body = endpoint.takesFiles ? {} : check(endpoint.body ?? NOTHING, readJson(bytes));
  const work = () => answer(endpoint, { ...caller, at, query, body, bytes, files });

  if (key === undefined) return toResponse(await work());
  const fingerprint = createHash('sha256')
    .update(`${endpoint.method} ${url.pathname}${url.search}\n`)
    .update(bytes)
    .digest('hex');
  const attempt = await runOnce(caller, { key, fingerprint }, work, (given) =>
    endpoint.givesSecret && given.status < 400 ? SHOWN_ONCE : given,
  );
  if (attempt.outcome === 'ran') return toResponse(attempt.answer);
  if (attempt.outcome === 'replayed')
    return toResponse(attempt.answer, { 'idempotent-replayed': 'true' });
  return toResponse(refusal(NOT_RUN[attempt.outcome], { field: 'Idempotency-Key' }));
}

function idempotencyKeyIn(headers: Headers): string | undefined {
  const given = { 'Idempotency-Key': headers.get('idempotency-key') ?? undefined };
  return check(writeHeadersSchema, given)['Idempotency-Key'];
}

/** A refusal is an answer too, and is remembered like one: some come after a part was done. */
async function answer(
  { run, reply, status }: Endpoint,
  call: Parameters<Endpoint['run']>[0],
): Promise<Answer> {
  try {
    const result = await run(call);
    if (result instanceof JsonText) return { status, body: result.json };
    return { status, body: reply ? JSON.stringify(reply.parse(result)) : null };
  } catch (error) {
    return refusalFor(error);
  }
}

function segmentsOf({ path }: Endpoint): string[] {
  return (API_ROOT + path).split('/');
}

/** One for each method that the path has. */
function endpointsAt(pathname: string): Endpoint[] {
  const given = pathname.split('/');
  return ENDPOINTS.filter((endpoint) => {
    const segments = segmentsOf(endpoint);
    return (
      segments.length === given.length &&
      segments.every((segment, index) => segment === given[index] || parameterIn(segment))
    );
  });
}

function readParameters(endpoint: Endpoint, pathname: string): Record<string, string> {
  const given = pathname.split('/');
  const parameters: Record<string, string> = {};
  for (const [index, segment] of segmentsOf(endpoint).entries()) {
    const name = parameterIn(segment);
    if (!name) continue;
    try {
      parameters[name] = decodeURIComponent(given[index] ?? '');
    } catch {
      throw invalid(`${name}: This is not percent-encoded UTF-8.`, name);
    }
  }
  return parameters;
}

export function toResponse(
  { status, body }: Answer,
  headers: Record<string, string> = {},
): Response {
  return new Response(body, {
    status,
    headers: {
      'cache-control': 'no-store',
      ...(body !== null && { 'content-type': 'application/json' }),
      ...(status === 401 && { 'www-authenticate': 'Bearer' }),
      ...headers,
    },
  });
}

export async function handleMetrics({ headers }: Request): Promise<Response> {
  try {
    const { actor } = await authenticate(headers, 'metrics');
    const { text, contentType } = await readMetrics(actor);
    return toResponse({ status: 200, body: text }, { 'content-type': contentType });
  } catch (error) {
    return toResponse(refusalFor(error));
  }
}
