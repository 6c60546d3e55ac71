import { z } from 'zod';
import type { InputFile } from '@/lib/formats/reading';
import { firstDuplicate } from '@/lib/model/collections';
import { invalid, parseInput } from '@/lib/model/errors';
import { labelSchema } from '@/lib/model/fields';
import { formatMiB } from '@/lib/model/words';
import { REMEMBERED_HOURS } from '@/lib/services/api/idempotency';
import { type Endpoint, parameterIn } from './endpoint';
import { ApiError } from './errors';

/** A query parameter that is `true` or `false`. */
export const flagSchema = z
  .stringbool({ truthy: ['true'], falsy: ['false'] })
  .meta({ override: { type: 'boolean' } });

export const confirmQuery = z.strictObject({
  confirm: flagSchema
    .optional()
    .describe('Goes ahead despite the warnings of an `unconfirmed` reply.'),
});

/** Every refusal of the API names a field. */
export function check<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  return parseInput(schema, input, 'body');
}

export function readQuery(parameters: URLSearchParams): Record<string, string> {
  const repeated = firstDuplicate(parameters.keys());
  if (repeated !== undefined) throw invalid(`${repeated}: This is given twice.`, repeated);
  return Object.fromEntries(parameters);
}

/** Counts as it reads, since a chunked body does not say how long it is. */
export async function readBytes({ headers, body }: Request, limit: number): Promise<Uint8Array> {
  const message = `body: It is over the limit of ${formatMiB(limit / 1024 ** 2)}.`;
  const tooLarge = new ApiError('too-large', { message, field: 'body' });
  if (Number(headers.get('content-length')) > limit) throw tooLarge;
  const reader = body?.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  while (reader) {
    const { done, value } = await reader.read().catch(() => {
      throw invalid('body: It was cut off.', 'body');
    });
    if (done) break;
    size += value.length;
    if (size > limit) throw tooLarge;
    chunks.push(value);
  }
  return Buffer.concat(chunks);
}

/** No body is an empty object. The content type is not asked for, so a plain `curl -d` works. */
export function readJson(bytes: Uint8Array): unknown {
  if (bytes.length === 0) return {};
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    throw invalid(`body: This is not JSON in UTF-8. ${(error as Error).message}`, 'body');
  }
}

export async function readFiles(bytes: Uint8Array, headers: Headers): Promise<InputFile[]> {
  const type = { 'content-type': headers.get('content-type') ?? '' };
  const form = await new Response(bytes as BodyInit, { headers: type })
    .formData()
    .catch(() => null);
  const files = [...(form?.values() ?? [])];
  if (files.length === 0 || files.some((file) => typeof file === 'string'))
    throw invalid('body: Send only files, as curl -F files=@FILE does.', 'body');
  return filesIn(files);
}

export function filesIn(values: FormDataEntryValue[]): Promise<InputFile[]> {
  const files = values.filter((file) => typeof file !== 'string');
  return Promise.all(
    files.map(async (file) => ({
      name: file.name,
      bytes: new Uint8Array(await file.arrayBuffer()),
    })),
  );
}

/** The token of a caller who has no API key. */
export function bearerTokenIn(headers: Headers): string {
  return /^Bearer +(\S+)$/i.exec(headers.get('authorization') ?? '')?.[1] ?? '';
}

const KNOWN_BY_ID = [
  'vm',
  'plan',
  'operation',
  'decision',
  'request',
  'run',
  'approval',
  'user',
  'key',
  'webhook',
];

const stepSchema = z
  .string()
  .regex(/^[1-9]\d{0,5}$/, 'Give a number from 1.')
  .describe("The step's number, from 1.");

export function pathSchemaOf({ path }: Endpoint): z.ZodObject<Record<string, z.ZodString>> {
  const names = path.split('/').flatMap((segment) => parameterIn(segment) ?? []);
  return z.object(Object.fromEntries(names.map((name) => [name, schemaOfParameter(name)])));
}

function schemaOfParameter(name: string): z.ZodString {
  if (name === 'step') return stepSchema;
  return labelSchema.describe(KNOWN_BY_ID.includes(name) ? 'Its id.' : 'Its name.');
}

/** The headers of every operation but a GET. */
export const writeHeadersSchema = z.object({
  'Idempotency-Key': z
    .string()
    .regex(/^[!-~]{1,255}$/, 'Use 1 to 255 visible ASCII characters, such as a UUID.')
    .optional()
    .describe(
      `Repeating the request under this key within ${REMEMBERED_HOURS} hours gives the first reply, and does nothing.`,
    ),
});
