import { type CloudChange, type OwnInventory, UNLIMITED_TOTAL } from '@/lib/model/enforcement';
import { RATIO_KEYS } from '@/lib/scheduler/ratios';

/** A change as a person reviews it. Each line begins with `-` or `+`. */
export interface Hunk {
  about: string;
  lines: string[];
}

export function hunkOf(change: CloudChange): Hunk {
  switch (change.kind) {
    case 'inventory': {
      const show = (inventory: OwnInventory | null) =>
        inventory && `${change.resourceClass}: ${describeInventory(inventory)}`;
      return {
        about: `Headroom's provider under ${change.host}`,
        lines: linesOf(show(change.before), show(change.after)),
      };
    }
    case 'traits':
      return {
        about: `Traits of ${change.host}`,
        lines: [
          ...change.remove.map((name) => `- ${name}`),
          ...change.add.map((name) => `+ ${name}`),
        ],
      };
    case 'ratio': {
      const { host, ratio, before, after, inConf } = change;
      const about = inConf ? `nova.conf on ${host}, by hand` : `Inventory of ${host}`;
      return {
        about,
        lines: linesOf(`${RATIO_KEYS[ratio]} = ${before}`, `${RATIO_KEYS[ratio]} = ${after}`),
      };
    }
    case 'specs': {
      const show = (key: string, value: string | null) =>
        value === null ? null : `${key}=${value}`;
      return {
        about: `Flavor ${change.flavor}`,
        lines: change.specs.flatMap(({ key, before, after }) =>
          linesOf(show(key, before), show(key, after)),
        ),
      };
    }
    case 'add-aggregate':
    case 'delete-aggregate': {
      const sign = change.kind === 'add-aggregate' ? '+' : '-';
      const facts = [
        ...Object.entries(change.metadata).map(([key, value]) => `${key}=${value}`),
        ...change.hosts.map((host) => `host ${host}`),
      ];
      return { about: `Aggregate ${change.name}`, lines: facts.map((fact) => `${sign} ${fact}`) };
    }
  }
}

function linesOf(before: string | null, after: string | null): string[] {
  return [...(before === null ? [] : [`- ${before}`]), ...(after === null ? [] : [`+ ${after}`])];
}

function describeInventory({ total, reserved }: OwnInventory): string {
  return total === UNLIMITED_TOTAL ? 'no limit' : `total ${total}, reserved ${reserved}`;
}

/**
 * What consent to a change covers, in parts, so that it still covers the rest of one that was cut
 * off. It leaves out `reserved`, which follows the VMs that come and go meanwhile.
 */
export function consentKeysOf(change: CloudChange): string[] {
  if (change.isUpkeep) return [];
  if (change.kind === 'inventory')
    return [JSON.stringify([change.host, change.resourceClass, change.after?.total])];
  const { about, lines } = hunkOf(change);
  return lines.map((line) => JSON.stringify([about, line]));
}
