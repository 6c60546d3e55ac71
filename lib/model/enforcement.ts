import { z } from 'zod';
import { checksum } from './collections';
import { amountSchema, labelSchema, type Metadata } from './fields';

/** The ids of the filters that a stock Nova can be made to apply. */
export const ENFORCEABLE_RULES = [
  'entitlement',
  'flavor-cap',
  'flavor-class',
  'aggregate-ratios',
] as const;
export type EnforceableRule = (typeof ENFORCEABLE_RULES)[number];

/* The resource classes and traits that Headroom makes in Placement. */
const OWN_PREFIX = 'CUSTOM_HEADROOM_';
export const ENTITLEMENT_CLASS = `${OWN_PREFIX}MILLIUNITS`;
export const CAP_PREFIX = `${OWN_PREFIX}CAP_`;
export const CLASS_PREFIX = `${OWN_PREFIX}CLASS_`;

/** Keeps what an extra spec was before Headroom set it, so that undoing needs nothing but the cloud. */
export const FORMER_SPEC_PREFIX = 'headroom:was:';

export function isOwnName(name: string): boolean {
  return name.startsWith(OWN_PREFIX);
}

const LONGEST_STEM = 200;

/** Placement's names have few characters, so any other name gets a checksum that keeps it apart from its like. */
export function ownName(prefix: string, name: string): string {
  const stem = name
    .toUpperCase()
    .replace(/[^A-Z0-9]/g, '_')
    .slice(0, LONGEST_STEM);
  if (/^[a-z0-9]+$/.test(name) && name.length <= LONGEST_STEM) return prefix + stem;
  return `${prefix}${stem}_${checksum(name).toString(16).toUpperCase()}`;
}

/** "head" in ASCII. */
const CHILD_MARK = 0x68656164;

/** The id of Headroom's child provider follows from its parent's, which tells it from any other. */
export function ownProviderId(parentId: string): string {
  const head = (Number.parseInt(parentId.slice(0, 8), 16) ^ CHILD_MARK) >>> 0;
  return head.toString(16).padStart(8, '0') + parentId.slice(8);
}

export function ownProviderName(parentId: string): string {
  return `headroom_${parentId}`;
}

/** The most that an inventory holds. */
export const UNLIMITED_TOTAL = 2 ** 31 - 1;

const ownInventorySchema = z.strictObject({ total: amountSchema, reserved: amountSchema });
export type OwnInventory = z.output<typeof ownInventorySchema>;

/** A host's resource provider, and the inventories of Headroom's child of it, by resource class. */
export const hostProviderSchema = z.strictObject({
  id: z.guid(),
  own: z.record(labelSchema, ownInventorySchema).optional(),
});

interface OnHost {
  host: string;
  providerId: string;
}

/** One write to a cloud. Each may be repeated. */
export type CloudChange =
  /** On Headroom's child provider, which comes with its first inventory. */
  (
    | (OnHost & {
        kind: 'inventory';
        resourceClass: string;
        before: OwnInventory | null;
        after: OwnInventory | null;
        isNewProvider: boolean;
      })
    | (OnHost & { kind: 'traits'; kept: string[]; add: string[]; remove: string[] })
    /** With `inConf`, Nova would overwrite it, so a person has to make it in `nova.conf`. */
    | (OnHost & {
        kind: 'ratio';
        ratio: 'cpuRatio' | 'ramRatio';
        before: number;
        after: number;
        inConf: boolean;
      })
    /** Null is a key that is not set. */
    | {
        kind: 'specs';
        flavor: string;
        flavorId: string;
        specs: { key: string; before: string | null; after: string | null }[];
      }
    | {
        kind: 'add-aggregate' | 'delete-aggregate';
        name: string;
        metadata: Metadata;
        hosts: string[];
      }
  ) & {
    /** It only follows the VMs as they come and go, and needs no new consent. */
    isUpkeep?: boolean;
  };

export const RATIO_CLASSES = { cpuRatio: 'VCPU', ramRatio: 'MEMORY_MB' } as const;
