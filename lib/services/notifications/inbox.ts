import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';

const MOST_SHOWN = 100;

export interface NotificationView {
  id: string;
  title: string;
  text: string;
  href: string;
  at: Date;
  readAt: Date | null;
}

export function listNotifications(actor: Actor): Promise<NotificationView[]> {
  return runtime().db.notification.findMany({
    where: { userId: actor.id },
    orderBy: { at: 'desc' },
    take: MOST_SHOWN,
    omit: { userId: true, about: true, mailedAt: true },
  });
}

export function countUnread(actor: Actor): Promise<number> {
  return runtime().db.notification.count({ where: { userId: actor.id, readAt: null } });
}

/** Only up to `until`, since later ones have not been seen. */
export async function markRead(actor: Actor, until: Date): Promise<void> {
  await runtime().db.notification.updateMany({
    where: { userId: actor.id, readAt: null, at: { lte: until } },
    data: { readAt: new Date() },
  });
}
