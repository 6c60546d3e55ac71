import { createTransport } from 'nodemailer';
import { runtime } from '@/lib/platform/runtime';

/** Short of the job's expiry. */
const TIMEOUTS = { connectionTimeout: 15_000, greetingTimeout: 15_000, socketTimeout: 20_000 };

/** Plain text only, so that nothing a user wrote can become markup. A failure is retried. */
export async function mailNotification(id: string): Promise<void> {
  const { db, settings } = runtime();
  const notification = await db.notification.findFirst({
    where: { id, mailedAt: null },
    include: { user: true },
  });
  if (!notification || !settings.mail) return;
  const { title, text, href, user } = notification;
  await createTransport({ url: settings.mail.url, ...TIMEOUTS }).sendMail({
    from: settings.mail.from,
    to: { name: user.name, address: user.email },
    subject: title,
    text: `${text}\n\n${settings.url}${href}\n`,
  });
  await db.notification.updateMany({ where: { id }, data: { mailedAt: new Date() } });
}
