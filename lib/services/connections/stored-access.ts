import { z } from 'zod';
import { factsOf } from '@/lib/drivers/access';
import { type CloudAccess, cloudAccessSchema } from '@/lib/model/connection';
import type { AccessFacts } from '@/lib/model/connection-view';
import { conflict } from '@/lib/model/errors';
import { PLATFORMS } from '@/lib/model/platforms';
import type { Transaction } from '@/lib/platform/database/client';
import type { Connection } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { keySource, seal, unseal } from '@/lib/platform/secrets';
import { parseStored } from '../store/stored-json';

const factsSchema: z.ZodType<AccessFacts> = z.object({
  platform: z.enum(PLATFORMS),
  url: z.string(),
  login: z.string(),
  ca: z.string().nullable(),
  webhookOrigin: z.string().nullish(),
});

/** The columns that hold an access: all of it encrypted, and in the clear what may be shown. */
export function accessColumns(clusterId: string, access: CloudAccess) {
  return {
    sealedAccess: seal(runtime().settings, clusterId, JSON.stringify(access)),
    facts: { ...factsOf(access) },
  };
}

export function storedFacts({ facts }: Pick<Connection, 'facts'>): AccessFacts {
  return parseStored(factsSchema, facts, 'description of a connection');
}

export function openAccess(row: Pick<Connection, 'clusterId' | 'sealedAccess'>): CloudAccess {
  const { settings } = runtime();
  const text = unseal(settings, row.clusterId, row.sealedAccess);
  if (text !== null)
    return parseStored(
      cloudAccessSchema,
      JSON.parse(text),
      `connection of cluster ${row.clusterId}`,
    );
  throw conflict(
    `The stored credentials cannot be read: the key in ${keySource(settings)} is missing, or is not the one that encrypted them. ` +
      'Restore that key, or enter the credentials again on the Connection page.',
  );
}

export async function hasPowerWebhook(tx: Transaction, clusterId: string): Promise<boolean> {
  const connection = await tx.connection.findUnique({ where: { clusterId } });
  return connection !== null && Boolean(storedFacts(connection).webhookOrigin);
}
