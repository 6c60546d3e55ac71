import { z } from 'zod';
import { formatCpuSet, parseCpuSet } from '@/lib/model/cpu-set';
import { PCI_NUMA_POLICIES, type PciAlias } from '@/lib/model/devices';
import { invalid, parseInput } from '@/lib/model/errors';
import { labelSchema } from '@/lib/model/fields';
import { readDecimal, readInteger } from '@/lib/model/numbers';
import { parsePageSizeKiB } from '@/lib/model/page-size';
import { quote } from '../problems';
import { parseJson } from '../text/json';

export interface PageReserve {
  cell: number;
  sizeKiB: number;
  count: number;
}

export function cpuSetValue(text: string): string {
  const cpus = formatCpuSet(parseCpuSet(text));
  if (cpus === '' && text !== '') throw invalid(`${quote(text)} leaves no CPU.`);
  return cpus;
}

export function amountValue(text: string): number {
  const amount = readInteger(text);
  if (amount === undefined || amount < 0 || !Number.isSafeInteger(amount)) {
    throw invalid(`${quote(text)} is not a whole number of 0 or more.`);
  }
  return amount;
}

export function ratioValue(text: string): number {
  const ratio = readDecimal(text);
  if (ratio === undefined || ratio < 0 || !Number.isFinite(ratio)) {
    throw invalid(`${quote(text)} is not a number such as 4 or 1.5.`);
  }
  return ratio;
}

export function multiplierValue(text: string): number {
  const multiplier = readDecimal(text);
  if (multiplier === undefined || !(Math.abs(multiplier) <= 1e9)) {
    throw invalid(`${quote(text)} is not a number such as 1 or -0.5.`);
  }
  return multiplier;
}

export function powerStrategyValue(text: string): 'cpu_state' | 'governor' {
  if (text === 'cpu_state' || text === 'governor') return text;
  throw invalid(`${quote(text)} is not cpu_state or governor.`);
}

/** Class names without their modules, joined by commas. */
export function classListValue(text: string): string {
  const paths = text
    .split(',')
    .map((path) => path.trim())
    .filter(Boolean);
  if (paths.some((path) => !/^[\w.]+$/.test(path))) {
    throw invalid('This is not a list of class names with commas between them.');
  }
  return paths.map((path) => path.slice(path.lastIndexOf('.') + 1)).join(',');
}

export function flagValue(text: string): boolean {
  if (/^(true|yes|on|1)$/i.test(text)) return true;
  if (/^(false|no|off|0)$/i.test(text)) return false;
  throw invalid(`${quote(text)} is not true or false.`);
}

/** Such as `node:0,size:2048,count:64`. */
export function pageReserveValue(text: string): PageReserve {
  const parts = new Map(
    text.split(',').map((part) => {
      const [key = '', ...value] = part.split(':');
      return [key.trim(), value.join(':').trim()];
    }),
  );
  const [node, size, count] = ['node', 'size', 'count'].map((key) => parts.get(key));
  const sizeKiB = size && parsePageSizeKiB(size);
  if (!node || !sizeKiB || !count) {
    throw invalid(`${quote(text)} is not of the form node:0,size:2048,count:64.`);
  }
  return { cell: amountValue(node), sizeKiB, count: amountValue(count) };
}

/** Joined by commas. */
export function namesValue(text: string): string {
  const names = text.split(',').map((name) => name.trim());
  if (names.every((name) => /^[\w.-]+$/.test(name))) return names.join(',');
  throw invalid('This is not a name, or a list of names with commas between them.');
}

const aliasSchema = z
  .object({
    name: labelSchema,
    numa_policy: z.enum(PCI_NUMA_POLICIES).default('legacy'),
    device_type: z.string().optional(),
    live_migratable: z.string().optional(),
  })
  .catchall(z.string());

/** Such as `{"name": "a100", "vendor_id": "10de"}` (`nova/pci/request.py`, `_get_alias_from_config`). */
export function pciAliasValue(text: string): { name: string; alias: PciAlias } {
  const { name, numa_policy, device_type, live_migratable, ...tags } = parseInput(
    aliasSchema,
    parseJson(text),
  );
  const spec = {
    ...tags,
    ...(device_type && { dev_type: device_type }),
    ...(live_migratable && {
      live_migratable: String(/^(1|t|true|on|y|yes)$/i.test(live_migratable)),
    }),
  };
  return { name, alias: { specs: [spec], numaPolicy: numa_policy } };
}
