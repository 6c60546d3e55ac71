import { HeadroomError } from '@/lib/model/errors';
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

export function requireAdmin(actor: Actor): void {
  if (actor.role !== 'admin')
    throw new HeadroomError('forbidden', 'Only an administrator may do this.');
}

/** Administrators may do all that reviewers may. */
export function requireReviewer(actor: Actor): void {
  if (actor.role === 'tenant') throw new HeadroomError('forbidden', 'Only a reviewer may do this.');
}

/** For a use case that has checked a reviewer's rights, and must then change the cluster in their name. */
export function onBehalfOf(reviewer: Actor): Actor {
  return { ...reviewer, role: 'admin' };
}
