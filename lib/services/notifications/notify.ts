import { randomUUID } from 'node:crypto';
import { type Permission, rolesThatMay } from '@/lib/model/permissions';
import type { Transaction } from '@/lib/platform/database/client';
import type { Prisma } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';

export interface Message {
  title: string;
  text: string;
  href: string;
  /** For news of a project, which its reader keeps for as long as they may see the project. */
  projectKey?: string;
  /** Given for news that may come up again, so that nobody is told twice. */
  about?: string;
}

/** Written in the transaction of the change, so that nobody is told of one that did not happen. */
export async function notify(
  tx: Transaction,
  whom: Prisma.UserWhereInput,
  message: Message,
): Promise<void> {
  const { settings, jobs } = runtime();
  const created = await ringBell(tx, whom, message);
  if (!settings.mail) return;
  for (const { id } of created) await jobs.enqueue(tx, 'send-mail', { notificationId: id });
}

/** Without mail. Gives the notifications that are new. */
export async function ringBell(tx: Transaction, whom: Prisma.UserWhereInput, message: Message) {
  const users = await tx.user.findMany({
    where: { ...whom, disabled: false },
    select: { id: true, role: true },
  });
  const about = message.about ?? randomUUID();
  return tx.notification.createManyAndReturn({
    data: users.map(({ id, role }) => ({ ...message, about, userId: id, role })),
    skipDuplicates: true,
    select: { id: true, user: { select: { id: true, email: true } } },
  });
}

export function managersOf(projectKey: string): Prisma.UserWhereInput {
  return { memberships: { some: { isManager: true, project: { key: projectKey } } } };
}

export function whoMay(permission: Permission): Prisma.UserWhereInput {
  return { role: { in: rolesThatMay(permission) } };
}
