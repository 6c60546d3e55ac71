import { postEvent } from '@/lib/drivers/http/webhook';
import { bodyOf, chatTextOf } from '@/lib/formats/alert-text';
import { type AlertMessage, alertMessageSchema } from '@/lib/model/alert';
import { MINUTE_MS } from '@/lib/model/dates';
import { conflict } from '@/lib/model/errors';
import type { Transaction } from '@/lib/platform/database/client';
import type { Delivery, Destination } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { wordsOf } from '../connections/cloud-of';
import { mailNotification, sendMail } from '../notifications/mail';
import { ringBell, whoMay } from '../notifications/notify';
import { openWebhook } from '../notifications/webhook';
import { parseStored } from '../store/stored-json';
import { daysAgo } from '../usage/retention';

const FIRST_WAIT_MS = 5000;
const LONGEST_WAIT_MS = 5 * MINUTE_MS;
const GIVE_UP_DAYS = 7;

/** To the bell and the mail of everyone who may act on it, and to each destination. */
export async function announce(
  tx: Transaction,
  message: AlertMessage,
  href: string,
): Promise<void> {
  const { settings, jobs } = runtime();
  const bell = { title: message.title, text: bodyOf(message), href };
  const readers = await ringBell(tx, whoMay('operate'), bell);
  const destinations = await tx.destination.findMany();
  const recipients = [
    ...(settings.mail ? readers : []).map(({ id, user }) => ({
      recipient: user.id,
      recipientName: user.email,
      notificationId: id,
    })),
    ...destinations.map(({ id, name }) => ({
      recipient: id,
      recipientName: name,
      destinationId: id,
    })),
  ];
  await tx.delivery.createMany({ data: recipients.map((each) => ({ ...each, message })) });
  for (const { recipient } of recipients) await jobs.enqueue(tx, 'deliver-alerts', { recipient });
}

/** A backup holds no jobs. */
export async function wakeDeliveries(): Promise<void> {
  const { db, jobs } = runtime();
  const waiting = await db.delivery.groupBy({ by: ['recipient'], where: { state: 'pending' } });
  for (const { recipient } of waiting) await jobs.enqueue(db, 'deliver-alerts', { recipient });
}

/** Sends a recipient's messages in order, so that no end arrives before its beginning. */
export async function deliverAlerts(recipient: string): Promise<void> {
  const { db, jobs } = runtime();
  for (;;) {
    const delivery = await db.delivery.findFirst({
      where: { state: 'pending', recipient },
      orderBy: { id: 'asc' },
      include: { destination: true },
    });
    if (!delivery || delivery.nextTryAt > new Date()) return;
    const error = await tryToSend(delivery);
    const isGivenUp = error !== null && delivery.createdAt < daysAgo(GIVE_UP_DAYS);
    const waitMs = Math.min(FIRST_WAIT_MS * 2 ** delivery.tries, LONGEST_WAIT_MS);
    await db.delivery.updateMany({
      where: { id: delivery.id, state: 'pending' },
      data: {
        ...(error === null && { state: 'delivered' }),
        ...(isGivenUp && { state: 'failed' }),
        error,
        tries: { increment: 1 },
        triedAt: new Date(),
        nextTryAt: new Date(Date.now() + waitMs),
      },
    });
    if (error !== null && !isGivenUp)
      return jobs.enqueue(db, 'deliver-alerts', { recipient }, waitMs);
  }
}

type Sendable = Pick<Delivery, 'message' | 'notificationId'> & { destination: Destination | null };

/** Gives why it failed, or null. */
export function tryToSend(delivery: Sendable): Promise<string | null> {
  return send(delivery).then(() => null, wordsOf);
}

async function send({ message: stored, notificationId, destination }: Sendable): Promise<void> {
  if (notificationId) return mailNotification(notificationId);
  if (!destination) throw conflict('Its destination has been deleted.');
  const message = parseStored(alertMessageSchema, stored, 'message of an alert');
  const { id, sealed, shownAddress } = destination;
  if (sealed === null)
    return sendMail(shownAddress, message.title, `${bodyOf(message)}\n\n${message.url}\n`);
  const sentAt = new Date().toISOString();
  return postEvent(openWebhook(id, sealed), { text: chatTextOf(message), ...message, sentAt });
}
