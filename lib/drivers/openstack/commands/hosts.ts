import type { Driver } from '@/lib/drivers/driver';
import { loginIn, type Reply } from '@/lib/drivers/http/http-client';
import { failureOf, isSuccess, route } from '@/lib/drivers/http/replies';
import { DISABLED_REASONS } from '@/lib/drivers/marks';
import { STUCK_AFTER_MS } from '@/lib/drivers/patience';
import { propertyOf } from '@/lib/model/collections';
import { conflict, isHeadroomError } from '@/lib/model/errors';
import type { HostStatus, RequestedStatus } from '@/lib/model/host';
import { count } from '@/lib/model/words';
import { isUnderWay, listMigrations, listServers } from '../api/servers';
import type { Session } from '../api/session';
import { isRunning } from '../read/report';
import { type ComputeService, listServices, ownStatus, statusOf } from '../read/services';
import { isBusy } from '../read/vms';

export function hostCommands(
  session: Session,
): Pick<Driver, 'setHostStatus' | 'answersSince' | 'fence'> {
  return {
    setHostStatus: (host, status, reason) => setHostStatus(session, host, status, reason),
    async answersSince(host, since) {
      const service = await findService(session, host);
      return service.state === 'up' && wasHeardSince(session, service, since);
    },
    async fence(host) {
      const reply = await switchPower(session, host, 'off');
      if (!reply) throw conflict('The connection has no power webhook.');
      if (propertyOf(reply.body, 'host') === host && propertyOf(reply.body, 'state') === 'off')
        return;
      throw conflict(
        `The power webhook answered, but not with ${JSON.stringify({ host, state: 'off' })}.`,
      );
    },
  };
}

export async function findService(session: Session, host: string): Promise<ComputeService> {
  const service = (await listServices(session, host)).find((each) => each.host === host);
  if (!service) throw conflict(`Nova has no compute service on ${host}.`);
  return service;
}

/** Our reckoning of Nova's clock may be behind by the whole seconds of its header, and a reply's way. */
const CLOCK_LAG_MS = 2000;

export function wasHeardSince(session: Session, service: ComputeService, since: Date): boolean {
  return (service.updated_at ?? 0) > session.clock.at(since) + CLOCK_LAG_MS;
}

/** The steps are in an order in which a repeated call finishes what a broken one began. */
async function setHostStatus(
  session: Session,
  host: string,
  wanted: RequestedStatus,
  reason?: string,
): Promise<HostStatus> {
  const service = await findService(session, host);
  const current = service.status === 'enabled' ? 'enabled' : ownStatus(service, reason);
  if (current === null) return statusOf(service);
  if (wanted === 'down' && service.state === 'up')
    return current === 'down' ? 'maintenance' : current;
  // The mark of an evacuation stays until the host has cleaned up.
  if (current === 'down' && wanted !== 'enabled') return statusOf(service);

  const isUp = current === 'down' ? await readmit(session, service) : service.state === 'up';
  if (current === 'standby' && wanted !== 'standby' && wanted !== 'down')
    await switchPower(session, host, 'on');
  const isRelabelled =
    wanted === 'maintenance' && reason !== undefined && reason !== service.disabled_reason;
  if (current !== wanted || isRelabelled) await label(session, service, wanted, reason);
  if (wanted === 'standby') {
    try {
      // Only now that it is disabled can no server arrive after the look.
      await checkIdle(session, host);
      await switchPower(session, host, 'off');
    } catch (error) {
      // After any other error the host may be going off, and must take no server.
      if (isHeadroomError(error) && current !== wanted)
        await label(session, service, current, reason);
      throw error;
    }
  }
  return wanted === 'enabled' && !isUp ? 'down' : wanted;
}

/** When it starts, a host destroys its copies of the evacuated servers. Tells whether it is then up. */
async function readmit(
  session: Session,
  { id, host, forced_down, state }: ComputeService,
): Promise<boolean> {
  const evacuations = await listMigrations(session, {
    source_compute: host,
    migration_type: 'evacuation',
  });
  const open = evacuations.filter((each) => isUnderWay(each) || each.status === 'done').length;
  if (open > 0)
    throw conflict(
      `${host} has yet to clean up after ${count(open, 'evacuation')}. It does so when nova-compute starts there.`,
    );
  if (!forced_down) return state === 'up';
  await session.write({
    method: 'PUT',
    path: route`/os-services/${id}`,
    body: { forced_down: false },
  });
  return (await findService(session, host)).state === 'up';
}

async function label(
  session: Session,
  { id }: ComputeService,
  status: RequestedStatus,
  reason?: string,
): Promise<void> {
  const own = status === 'maintenance' ? reason : undefined;
  const body =
    status === 'enabled'
      ? { status }
      : { status: 'disabled', disabled_reason: own ?? DISABLED_REASONS[status] };
  await session.write({ method: 'PUT', path: route`/os-services/${id}`, body });
}

async function checkIdle(session: Session, host: string): Promise<void> {
  const since = new Date(session.clock.now() - STUCK_AFTER_MS).toISOString();
  const migrations = await listMigrations(session, { host, 'changes-since': since });
  const servers = await listServers(session, { host });
  if (migrations.some(isUnderWay) || servers.some((each) => isRunning(each) || isBusy(each))) {
    throw conflict(`${host} still has servers that run or move, so it stays on.`);
  }
}

/** Null without a webhook. */
async function switchPower(
  { http, access }: Session,
  host: string,
  power: 'on' | 'off',
): Promise<Reply | null> {
  if (!access.powerWebhook) return null;
  const service = 'The power webhook';
  const url = new URL(access.powerWebhook);
  const reply = await http.send({
    service,
    method: 'POST',
    url,
    headers: loginIn(url),
    body: { host, power },
  });
  if (!isSuccess(reply)) throw failureOf(service, reply, undefined);
  return reply;
}
