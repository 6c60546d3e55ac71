import { createTransport } from 'nodemailer';
import { encodeWord } from 'nodemailer/lib/mime-funcs';
import { conflict } from '@/lib/model/errors';
import { runtime } from '@/lib/platform/runtime';
import { visibleNotifications } from './inbox';
import { lastingLink } from './links';

/** Short of the job's expiry. */
const TIMEOUTS = { connectionTimeout: 15_000, greetingTimeout: 15_000, socketTimeout: 20_000 };

const ENCODED_WORD_LENGTH = 52;

/** A failure is retried. */
export async function mailNotification(id: string): Promise<void> {
  const { db, settings } = runtime();
  const notification = await db.notification.findFirst({
    where: { id, mailedAt: null },
    include: { user: true },
  });
  if (!notification || !settings.mail) return;
  const { title, text, user } = notification;
  // A retry may come hours after its reader has lost access.
  const visible = await visibleNotifications(db, user);
  if (user.disabled || (await db.notification.count({ where: { ...visible, id } })) === 0) return;

  await sendMail(user.email, title, `${text}\n\n${settings.url}${lastingLink(notification)}\n`);
  await db.notification.updateMany({ where: { id }, data: { mailedAt: new Date() } });
}

export function hasMailServer(): boolean {
  return runtime().settings.mail !== undefined;
}

export const NO_MAIL_SERVER = 'No mail server is set. HEADROOM_SMTP_URL names one.';

/** Plain text only, so that nothing a user wrote can become markup. */
export async function sendMail(to: string, title: string, text: string): Promise<void> {
  const { mail } = runtime().settings;
  if (!mail) throw conflict(NO_MAIL_SERVER);
  const { url, from } = mail;
  const { username, password } = new URL(url);
  const requireTLS = Boolean(username || password);
  const transport = createTransport({ url, requireTLS, ...TIMEOUTS });
  await transport.sendMail({ from, to, subject: asLiteralSubject(title), text });
}

/** nodemailer lets through what looks like an encoded word (RFC 2047), and readers decode it. */
function asLiteralSubject(title: string): string {
  return title.includes('=?') ? encodeWord(title, 'Q', ENCODED_WORD_LENGTH) : title;
}
