import type { FormReader } from '@/app/_server/form';
import { invalid } from '@/lib/model/errors';
import { SPEC_FIELDS, TRAIT_PREFIX, TRAIT_RULES } from './spec-fields';

/** The server saves what this reads, and the browser previews it. */
export function readFlavor(form: FormReader) {
  return {
    name: form.text('name'),
    class: form.optional('class'),
    vcpus: form.number('vcpus'),
    memoryMiB: form.number('memoryMiB'),
    diskGiB: form.number('diskGiB'),
    ephemeralGiB: form.number('ephemeralGiB'),
    extraSpecs: readSpecs(form),
    projects: form.flag('isPrivate') ? form.lines('projects') : undefined,
    retired: form.flag('retired'),
  };
}

function readSpecs(form: FormReader): Record<string, string> {
  const fromFields = [
    ...SPEC_FIELDS.map(({ key }) => [key, form.text(`spec.${key}`)] as const).filter(
      ([, value]) => value !== '',
    ),
    ...TRAIT_RULES.flatMap((rule) =>
      form.words(`traits.${rule}`).map((trait) => [TRAIT_PREFIX + trait, rule] as const),
    ),
  ];
  const specs = new Map(Object.entries(form.pairs('extraSpecs')));
  for (const [key, value] of fromFields) {
    if (specs.has(key) && specs.get(key) !== value)
      throw invalid(`${key} is given two values.`, 'extraSpecs');
    specs.set(key, value);
  }
  return Object.fromEntries(specs);
}
