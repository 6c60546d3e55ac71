import { HeadroomError } from '@/lib/model/errors';
import { type Permission, whyForbidden } from '@/lib/model/permissions';
import type { Actor } from '@/lib/model/user';

/** Headroom itself, at work on something that a person asked for or scheduled. */
export const SYSTEM: Actor = { id: 'system', name: 'Headroom', email: 'system', role: 'admin' };

export const AUTOMATIC_MODE: Actor = { ...SYSTEM, email: 'automatic mode' };

/** Whoever can open the database from a shell can do anything to it anyway. */
export const COMMAND_LINE: Actor = {
  id: 'cli',
  name: 'Command line',
  email: 'command line',
  role: 'admin',
};

/** Every use case begins here, or in `changeCluster`. */
export function authorise(actor: Actor, permission: Permission): void {
  const reason = whyForbidden(actor, permission);
  if (reason) throw new HeadroomError('forbidden', reason);
}

/** What it does was approved, if need be, as a plan, a run or automatic mode. */
export function isHeadroomItself(who: Actor): boolean {
  return who.id === SYSTEM.id;
}
