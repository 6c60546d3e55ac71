import { z } from 'zod';
import { pick } from '@/lib/model/collections';
import { attempt, jsonOrUndefined } from '@/lib/model/errors';
import { type Flavor, flavorSchema } from '@/lib/model/flavor';
import { shapeOf } from '@/lib/model/shape';
import type { Definition } from './definition';
import { sh } from './shell';

/* Headroom's element in a domain's metadata: what its XML alone would not tell. */

const PREFIX = 'headroom';
const NAMESPACE = 'urn:headroom:vm:1';
const PATH = `metadata/${PREFIX}:vm`;

const markSchema = z.object({
  flavor: flavorSchema,
  /** The CPUs that its unpinned vCPUs were given. If that is one, it is still no pin. */
  floatsOn: z.string().nullable(),
});
export type Mark = z.output<typeof markSchema>;

/** Null where there is none, or someone has spoilt it. */
export function readMark(definition: Definition): Mark | null {
  const text = definition.text(PATH) ?? '';
  const mark = markSchema.safeParse(jsonOrUndefined(text)).data;
  return mark && !attempt(() => shapeOf(mark.flavor)).error ? mark : null;
}

function textOf(flavor: Flavor, floatsOn: string | null): string {
  const copy = pick(flavor, ['name', 'class', 'vcpus', 'memoryMiB', 'extraSpecs']);
  return JSON.stringify({ flavor: copy, floatsOn });
}

export function writeMark(definition: Definition, flavor: Flavor, floatsOn: string | null): void {
  definition.remove(PATH);
  definition.add(PATH, {}, undefined, NAMESPACE).textContent = textOf(flavor, floatsOn);
}

/** `scope` is `--live`, `--config` or both. */
export function markCommand(
  uuid: string,
  flavor: Flavor,
  floatsOn: string | null,
  scope: string[],
): string {
  const text = textOf(flavor, floatsOn)
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
  return sh`virsh -q metadata ${uuid} ${NAMESPACE} --key ${PREFIX} --set ${`<vm>${text}</vm>`} ${scope}`;
}
