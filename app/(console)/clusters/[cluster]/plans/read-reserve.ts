import type { FormReader } from '@/app/_server/form';

/** Undefined where no flavor was chosen. */
export function readReserve(form: FormReader, name: string): unknown {
  const flavor = form.optional(`${name}.flavor`);
  return flavor && { flavor, count: form.number(`${name}.count`) };
}
