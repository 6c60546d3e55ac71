import { z } from 'zod';
import { labelSchema } from '@/lib/model/fields';
import { REMEMBERED_HOURS } from '@/lib/services/api/idempotency';
import { type Endpoint, parameterIn } from './endpoint';

const KNOWN_BY_ID = ['vm', 'plan', 'operation', 'decision', 'request'];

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
