import { parseCpuSet } from './cpu-set';
import { attempt, type HeadroomError, invalid } from './errors';
import type { Flavor } from './flavor';
import { readInteger } from './numbers';

export function specError(key: string, problem: string): HeadroomError {
  return invalid(`${key}: ${problem}`, 'extraSpecs');
}

/** An extra spec that must be one of a few words. As in Nova, an empty value counts as unset. */
export function readChoice<Choice extends string>(
  flavor: Flavor,
  key: string,
  choices: readonly Choice[],
): Choice | undefined {
  const value = flavor.extraSpecs[key];
  if (!value) return undefined;
  const choice = choices.find((candidate) => candidate === value);
  if (!choice) throw specError(key, `"${value}" is not one of ${choices.join(', ')}.`);
  return choice;
}

export function readWholeNumber(flavor: Flavor, key: string, min: number): number | undefined {
  const value = flavor.extraSpecs[key];
  if (value === undefined) return undefined;
  const number = readInteger(value);
  if (number === undefined || number < min) {
    throw specError(key, `"${value}" is not a whole number of ${min} or more.`);
  }
  return number;
}

export function readFlag(flavor: Flavor, key: string): boolean {
  return /^(1|t|true|on|y|yes)$/i.test(flavor.extraSpecs[key]?.trim() ?? '');
}

/** A set of the flavor's vCPUs. */
export function readVcpus(flavor: Flavor, key: string, text: string): number[] {
  const parsed = attempt(() => parseCpuSet(text));
  if (parsed.error) throw specError(key, parsed.error.message);
  const outside = parsed.value.find((vcpu) => vcpu >= flavor.vcpus);
  if (outside !== undefined) {
    throw specError(key, `there is no vCPU ${outside}; they run from 0 to ${flavor.vcpus - 1}.`);
  }
  return parsed.value;
}

/** A vCPU mask. One that starts with `^` excludes from all of the flavor's vCPUs. */
export function readMask(flavor: Flavor, key: string): number[] | undefined {
  const mask = flavor.extraSpecs[key]?.trim();
  if (!mask) return undefined;
  return readVcpus(flavor, key, mask.startsWith('^') ? `0-${flavor.vcpus - 1},${mask}` : mask);
}
