import type { Webhook } from '@/lib/drivers/http/webhook';
import { conflict } from '@/lib/model/errors';
import { webhookSchema } from '@/lib/planner/rolling/request';
import { runtime } from '@/lib/platform/runtime';
import { keySource, seal, unseal } from '@/lib/platform/secrets';
import { parseStored } from '../store/stored-json';

/* A webhook's address often holds a token, so it is stored encrypted, with its secret. */

export function sealWebhook(ownerId: string, webhook: Webhook): string {
  return seal(runtime().settings, ownerId, JSON.stringify(webhook));
}

export function openWebhook(ownerId: string, sealed: string): Webhook {
  const { settings } = runtime();
  const text = unseal(settings, ownerId, sealed);
  if (text === null)
    throw conflict(
      `The webhook's secret cannot be read: the key in ${keySource(settings)} is not the one that encrypted it.`,
    );
  return parseStored(webhookSchema, JSON.parse(text), `webhook of ${ownerId}`);
}
