import { z } from 'zod';
import { propertyOf } from '@/lib/model/collections';
import { amountSchema } from '@/lib/model/fields';
import { ApiError } from './errors';

/*
 * An edit names only the fields that change, so an old script never resets a field that is newer
 * than it. Objects with fixed fields are merged. Lists, maps and nullable objects are replaced.
 */

export const PATCH_RULE = 'Fields that are left out stay as they are.';

const revisionSchema = amountSchema
  .optional()
  .describe('The `revision` of your last read. The edit is refused if it has changed since.');

/** The body of an edit: the schema's fields, each optional and with no default. */
export function patchOf(schema: z.ZodObject, without: string[] = []) {
  return z.strictObject({ ...optionalFields(schema, without), revision: revisionSchema });
}

function optionalFields({ shape }: z.ZodObject, without: string[] = []): z.ZodRawShape {
  const fields = Object.entries(shape).filter(([name]) => !without.includes(name));
  return Object.fromEntries(
    fields.map(([name, field]) => {
      const bare = withoutDefault(field);
      const inner = bare instanceof z.ZodObject ? z.strictObject(optionalFields(bare)) : bare;
      return [name, z.optional(inner)];
    }),
  );
}

function withoutDefault(field: z.core.$ZodType): z.core.$ZodType {
  return field instanceof z.ZodDefault || field instanceof z.ZodPrefault ? field.unwrap() : field;
}

/** Gives the schema's fields alone, each from the patch if it is there. */
export function applyPatch({ shape }: z.ZodObject, stored: unknown, patch: unknown): object {
  const fields = Object.entries(shape).map(([name, field]) => {
    const [before, change] = [propertyOf(stored, name), propertyOf(patch, name)];
    if (change === undefined) return [name, before];
    const bare = withoutDefault(field);
    return [name, bare instanceof z.ZodObject ? applyPatch(bare, before, change) : change];
  });
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

/** `changedAt` is the revision at which the object last changed. The service rechecks it under the lock. */
export function requireUnchanged(changedAt: number, { revision }: { revision?: number }): void {
  if (revision !== undefined && changedAt > revision)
    throw new ApiError('stale', { field: 'revision' });
}
