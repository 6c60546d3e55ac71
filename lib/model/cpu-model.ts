import { z } from 'zod';
import { labelSchema } from './fields';

export const cpuModelSchema = z.strictObject({
  vendor: labelSchema,
  /** libvirt's name, such as `Icelake-Server`. */
  model: labelSchema,
  /** All of its feature flags, sorted, with spaces between. Only Nova lists them all. */
  flags: z
    .string()
    .max(10_000)
    .regex(/^[\w .-]*$/, 'Flags are words with spaces between.')
    .optional(),
});
export type CpuModel = z.output<typeof cpuModelSchema>;

/** Oldest first. A CPU has flags that those before it lack. */
const GENERATIONS = [
  'Nehalem Westmere SandyBridge IvyBridge Haswell Broadwell Skylake-Client Skylake-Server Cascadelake Cooperlake Icelake SapphireRapids GraniteRapids',
  'Opteron_G3 Opteron_G4 Opteron_G5 EPYC EPYC-Rome EPYC-Milan EPYC-Genoa EPYC-Turin',
].map((names) => names.split(' '));

/** These guest models run on any vendor's CPU. */
const PORTABLE_MODELS = ['qemu64', 'kvm64'];

export type Compatibility =
  | { verdict: 'compatible' | 'unknown' }
  /** `lacks` is what the destination would need. */
  | { verdict: 'incompatible'; lacks: string };

/**
 * Whether a running guest can move between two CPUs. Nova compares a custom `guestModel` with the
 * destination, and otherwise the source's whole CPU (`libvirt/driver.py`, `_compare_cpu`).
 */
export function compareCpus(
  source: CpuModel | undefined,
  destination: CpuModel | undefined,
  guestModel?: string,
): Compatibility {
  if (guestModel && PORTABLE_MODELS.includes(guestModel)) return { verdict: 'compatible' };
  if (!source || !destination) return { verdict: 'unknown' };
  if (source.vendor !== destination.vendor) {
    return { verdict: 'incompatible', lacks: `a CPU from ${source.vendor}` };
  }
  const missing = missingFlags(source, destination);
  const isSame = missing === null && source.model === destination.model;
  if (isSame || missing?.length === 0) return { verdict: 'compatible' };
  if (missing && !guestModel) {
    const more = missing.length > 3 ? ` and ${missing.length - 3} more` : '';
    return { verdict: 'incompatible', lacks: `the flags ${missing.slice(0, 3).join(', ')}${more}` };
  }
  const model = guestModel ?? source.model;
  if (model === destination.model) return { verdict: 'compatible' };
  // A newer CPU may have dropped a flag, so only an older one is certain.
  return isNewer(model, destination.model)
    ? { verdict: 'incompatible', lacks: `the flags of ${model}` }
    : { verdict: 'unknown' };
}

/** Null unless both list their flags. */
function missingFlags(source: CpuModel, destination: CpuModel): string[] | null {
  if (source.flags === undefined || destination.flags === undefined) return null;
  if (source.flags === destination.flags) return [];
  const offered = new Set(destination.flags.split(' '));
  return source.flags.split(' ').filter((flag) => flag !== '' && !offered.has(flag));
}

function isNewer(model: string, than: string): boolean {
  return GENERATIONS.some((line) => {
    const positionOf = (name: string) => line.findLastIndex((each) => name.startsWith(each));
    return positionOf(than) >= 0 && positionOf(model) > positionOf(than);
  });
}

/** 8002000 is 8.2.0. */
export function formatHypervisorVersion(version: number): string {
  const parts = [version / 1_000_000, (version / 1000) % 1000, version % 1000];
  return parts.map(Math.floor).join('.');
}
