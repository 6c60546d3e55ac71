import { printable } from '@/lib/drivers/clean-text';
import type { Command, Observation } from '@/lib/drivers/driver';
import { STUCK_AFTER_MS } from '@/lib/drivers/patience';
import { cloudStateOf } from '@/lib/formats/nova/server';
import {
  type Action,
  listActions,
  listEvents,
  listMigrations,
  type Migration,
  type Server,
} from '../api/servers';
import type { Session } from '../api/session';

/** How far the clocks of Nova's own hosts may be apart. */
export const CLOCK_SLACK_MS = 60_000;

/** When a command was sent, on Nova's clock. Never later than the truth. */
export async function sentTime(session: Session, { sentAt }: Command): Promise<number> {
  // The first answer sets the clock.
  await session.offered();
  return session.clock.at(sentAt);
}

export interface Trace {
  action: Action;
  /** The next of the same kind, which is someone else's. */
  successor: Action | undefined;
}

/**
 * Nova's record of a command. The receipt is its request id. Without one, it is the last such
 * action that our user began since the command was sent.
 */
export async function findTrace(
  session: Session,
  command: Command,
  serverId: string,
  names: string[],
): Promise<Trace | null> {
  const { user } = await session.identity();
  const sent = await sentTime(session, command);
  const all = await listActions(session, serverId, sent - CLOCK_SLACK_MS);
  const actions = all.filter(({ action }) => names.includes(action));
  // Some databases keep whole seconds.
  const earliest = sent - 1000;
  const index = actions.findIndex(({ request_id, user_id, start_time }) =>
    command.receipt
      ? request_id === command.receipt
      : user_id === user.id && start_time >= earliest,
  );
  const action = actions[index];
  return action ? { action, successor: actions[index - 1] } : null;
}

export function stillWorking(session: Session, server: Server, progress: number): Observation {
  if (session.clock.now() - server.updated < STUCK_AFTER_MS) return { state: 'running', progress };
  const doing = cloudStateOf(server) ?? 'in an unfinished migration';
  return { state: 'unknown', error: `Nova has shown the server as ${doing} for over an hour.` };
}

const WAIT_FOR_REASON_MS = 10_000;

/**
 * Why an action failed, with a space before it, or nothing if Nova does not say.
 * Null while Nova is still writing it down, which it does after it has released the server.
 */
export async function reasonFor(session: Session, server: Server, action: Action) {
  const events = await listEvents(session, server.id, action);
  const isFresh = session.clock.now() - server.updated < WAIT_FOR_REASON_MS;
  if (isFresh && events.some(({ result }) => result === null)) return null;
  const reason = events.find(({ details }) => details)?.details ?? server.fault?.message;
  return reason ? ` ${printable(reason)}` : '';
}

/** The type of the migration record that each action makes. */
const MIGRATION_TYPES: Record<string, string> = {
  'live-migration': 'live-migration',
  migrate: 'migration',
  resize: 'resize',
  evacuate: 'evacuation',
};

/** Nova's 202 names no migration, so it is told from others by its kind and its time. */
export async function findMigration(
  session: Session,
  serverId: string,
  { action, successor }: Trace,
): Promise<Migration | undefined> {
  const migrations = await listMigrations(session, { instance_uuid: serverId });
  return migrations.find(
    ({ migration_type, created_at }) =>
      migration_type === MIGRATION_TYPES[action.action] &&
      created_at >= action.start_time - CLOCK_SLACK_MS &&
      created_at < (successor?.start_time ?? Infinity),
  );
}
