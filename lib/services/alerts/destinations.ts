import { randomBytes, randomUUID } from 'node:crypto';
import { z } from 'zod';
import { type AlertMessage, alertMessageSchema } from '@/lib/model/alert';
import { conflict, invalid, notFound, parseInput } from '@/lib/model/errors';
import { labelSchema, textSchema } from '@/lib/model/fields';
import type { Actor } from '@/lib/model/user';
import { webhookSchema } from '@/lib/planner/rolling/request';
import type { Delivery, Destination } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { authorise } from '../access';
import type { Stretch } from '../api/records';
import { audit } from '../audit';
import { NO_MAIL_SERVER } from '../notifications/mail';
import { sealWebhook } from '../notifications/webhook';
import { parseStored } from '../store/stored-json';
import { tryToSend, wakeDeliveries } from './deliver';

const MOST_DESTINATIONS = 50;

export const newDestinationSchema = z.strictObject({
  address: textSchema
    .refine(
      (text) => isMail(text) || webhookSchema.shape.url.safeParse(text).success,
      'Enter the http or https address of a webhook, or a mail address.',
    )
    .meta({
      description: "A webhook's address, which is never shown again, or a mail address.",
      examples: ['https://chat.example.org/hooks/TOKEN', 'ops@example.org'],
    }),
  name: labelSchema.optional().describe("Left out, it is the address's host, or the mail address."),
  secret: webhookSchema.shape.secret
    .optional()
    .describe('Signs each request. Left out, one is made.'),
});

function isMail(address: string): boolean {
  return z.email().safeParse(address).success;
}

export interface DestinationView extends Omit<Destination, 'sealed'> {
  kind: 'webhook' | 'mail';
  /** How many messages have yet to arrive. */
  pending: number;
  /** Why the last try failed, if it did. */
  error: string | null;
}

export async function listDestinations(actor: Actor): Promise<DestinationView[]> {
  authorise(actor, 'administer');
  const rows = await runtime().db.destination.findMany({
    orderBy: { name: 'asc' },
    include: {
      _count: { select: { deliveries: { where: { state: 'pending' } } } },
      deliveries: { where: { triedAt: { not: null } }, orderBy: { triedAt: 'desc' }, take: 1 },
    },
  });
  return rows.map(({ sealed, _count, deliveries: [last], ...destination }) => ({
    ...destination,
    kind: sealed === null ? 'mail' : 'webhook',
    pending: _count.deliveries,
    error: last?.error ?? null,
  }));
}

/** Gives a webhook's secret, which cannot be shown again. */
export async function addDestination(
  actor: Actor,
  input: unknown,
): Promise<{ id: string; secret: string | null }> {
  authorise(actor, 'administer');
  const { db, settings } = runtime();
  const { address, ...given } = parseInput(newDestinationSchema, input);
  const url = isMail(address) ? null : new URL(address);
  if (!url && !settings.mail) throw invalid(`address: ${NO_MAIL_SERVER}`, 'address');
  const id = randomUUID();
  const name = given.name ?? url?.host ?? address;
  const secret = url && (given.secret ?? randomBytes(24).toString('base64url'));
  const sealed = secret && sealWebhook(id, { url: address, secret });
  const shownAddress = url?.origin ?? address;
  await db.$transaction(async (tx) => {
    if ((await tx.destination.count()) >= MOST_DESTINATIONS)
      throw conflict(`There are ${MOST_DESTINATIONS} already. Delete one first.`);
    const { count } = await tx.destination.createMany({
      data: { id, name, shownAddress, sealed },
      skipDuplicates: true,
    });
    if (count === 0)
      throw conflict(`There is already one named ${name}. Give this one a name.`, 'name');
    await audit(tx, actor, {
      action: 'webhook.create',
      summary: `Alerts go to ${name}, at ${shownAddress}`,
    });
  });
  return { id, secret };
}

async function readDestination(id: string): Promise<Destination> {
  const destination = await runtime().db.destination.findUnique({ where: { id } });
  if (!destination) throw notFound('That webhook');
  return destination;
}

export async function deleteDestination(actor: Actor, id: string): Promise<void> {
  authorise(actor, 'administer');
  const { name } = await readDestination(id);
  await runtime().db.$transaction(async (tx) => {
    await tx.delivery.updateMany({
      where: { destinationId: id, state: 'pending' },
      data: { state: 'failed', error: 'Its destination was deleted.' },
    });
    await tx.destination.deleteMany({ where: { id } });
    await audit(tx, actor, { action: 'webhook.delete', summary: `Alerts no longer go to ${name}` });
  });
}

/** Sends a test once, and gives why it failed, or null. After a good one, what waits is sent at once. */
export async function testDestination(actor: Actor, id: string): Promise<string | null> {
  authorise(actor, 'administer');
  const { db, settings } = runtime();
  const destination = await readDestination(id);
  const message: AlertMessage = {
    id: randomUUID(),
    event: 'test',
    kind: null,
    cluster: null,
    simulated: false,
    switchedOff: false,
    title: `A test from Headroom, by ${actor.email}`,
    url: `${settings.url}/alerts`,
    alerts: [],
  };
  const error = await tryToSend({ message, destination, notificationId: null });
  await db.delivery.create({
    data: {
      recipient: id,
      recipientName: destination.name,
      destinationId: id,
      message,
      state: error === null ? 'delivered' : 'failed',
      error,
      tries: 1,
      triedAt: new Date(),
    },
  });
  if (error !== null) return error;
  const waiting = { recipient: id, state: 'pending' } as const;
  await db.delivery.updateMany({ where: waiting, data: { nextTryAt: new Date() } });
  await wakeDeliveries();
  return null;
}

export interface DeliveryView
  extends Pick<Delivery, 'id' | 'state' | 'tries' | 'error' | 'createdAt' | 'triedAt'> {
  to: string;
  title: string;
}

/** Newest first. */
export async function listDeliveries(
  actor: Actor,
  { after, take }: Stretch<number>,
): Promise<DeliveryView[]> {
  authorise(actor, 'administer');
  const rows = await runtime().db.delivery.findMany({
    where: after === undefined ? {} : { id: { lt: after } },
    orderBy: { id: 'desc' },
    take,
  });
  return rows.map(({ id, state, tries, error, createdAt, triedAt, recipientName, message }) => ({
    ...{ id, state, tries, error, createdAt, triedAt },
    to: recipientName,
    title: parseStored(alertMessageSchema, message, `message of delivery ${id}`).title,
  }));
}
