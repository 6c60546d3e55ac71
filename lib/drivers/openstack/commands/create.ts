import { z } from 'zod';
import { printable } from '@/lib/drivers/clean-text';
import type { Command, Observation } from '@/lib/drivers/driver';
import { beforeSending, hasStatus, messageOf } from '@/lib/drivers/http/failures';
import { parseReply } from '@/lib/drivers/http/replies';
import { OPERATION_KEY } from '@/lib/drivers/marks';
import { checkStillDue, targetOf, withoutTrace } from '@/lib/drivers/patience';
import { PRIORITY_KEY, ZONE_KEY } from '@/lib/formats/nova/server';
import { conflict } from '@/lib/model/errors';
import type { Vm } from '@/lib/model/vm';
import { findServer, listServers, type Server } from '../api/servers';
import { Session } from '../api/session';
import { listFlavors } from '../read/flavors';
import { listGroups } from '../read/groups';
import { listProjects } from '../read/projects';
import { reportOn } from '../read/report';
import { CLOCK_SLACK_MS, sentTime, stillWorking } from './trace';

const createdSchema = z.object({ server: z.object({ id: z.string() }) });

/** The receipt is the new server's id. */
export async function sendCreate(session: Session, command: Command): Promise<string> {
  const { vm } = command;
  const body = await beforeSending(() => describeServer(session, command));
  const owner = await beforeSending(() => sessionIn(session, vm.project));
  checkStillDue(command);
  try {
    const reply = await owner.write({ method: 'POST', path: '/servers', body });
    return parseReply('Nova', createdSchema, reply.body).server.id;
  } catch (error) {
    const lacksRights = hasStatus(error, 403) && /policy/i.test(messageOf(error));
    throw lacksRights ? needsRole(vm.project) : error;
  }
}

async function describeServer(session: Session, command: Command) {
  const { vm, operationId } = command;
  const { image, network } = session.access;
  if (!image) throw conflict("Choose an image in the connection's settings to create servers.");
  // Nova would read what follows the colon as a host, and skip its filters.
  if (vm.zone?.includes(':')) throw conflict('The name of a zone cannot hold a colon.');
  return {
    server: {
      name: vm.name,
      flavorRef: await flavorIdOf(session, vm),
      imageRef: image,
      networks: network ? [{ uuid: network }] : 'auto',
      host: targetOf(command),
      availability_zone: vm.zone ?? undefined,
      metadata: {
        [OPERATION_KEY]: operationId,
        [PRIORITY_KEY]: vm.priority ?? undefined,
        [ZONE_KEY]: vm.zone ?? undefined,
      },
    },
    'os:scheduler_hints': {
      priority: vm.priority ?? undefined,
      group: vm.group === null ? undefined : idOf(await listGroups(session), 'group', vm.group),
    },
  };
}

export async function flavorIdOf(session: Session, { flavor }: Vm): Promise<string> {
  return flavor.cloudId ?? idOf(await listFlavors(session), 'flavor', flavor.name);
}

export function idOf(items: { id: string; name: string }[], kind: string, name: string): string {
  const item = items.find((each) => each.name === name);
  if (!item) throw conflict(`The cloud has no ${kind} named ${name}.`);
  return item.id;
}

/** Nova creates a server in the project of the token. */
async function sessionIn(session: Session, project: string): Promise<Session> {
  const own = (await session.identity()).project;
  const projectId = idOf(await listProjects(session), 'project', project);
  if (projectId === own.id) return session;
  if (session.access.login.method === 'application-credential') {
    throw conflict(
      `An application credential creates servers only in its own project, ${own.name}. Connect with a password to create one in ${project}.`,
    );
  }
  const scoped = new Session(session.http, session.access, projectId);
  try {
    await scoped.offered();
  } catch (error) {
    throw hasStatus(error, 401) ? needsRole(project) : error;
  }
  return scoped;
}

function needsRole(project: string) {
  return conflict(
    `To create a server on a chosen host, the connection's user needs the admin role in project ${project}.`,
  );
}

export async function observeCreate(session: Session, command: Command): Promise<Observation> {
  const { receipt, vm } = command;
  const server = await (receipt ? findServer(session, receipt) : findByMark(session, command));
  if (!server && !receipt) return withoutTrace(command);
  if (!server || server.status === 'DELETED') {
    return { state: 'failed', error: `${vm.name} was deleted in the cloud as it started.` };
  }
  if (server.vmState === 'building') return stillWorking(session, server, server.host ? 0.5 : 0.1);

  const report = await reportOn(session, server, vm);
  if (server.vmState !== 'error') return { state: 'succeeded', report };
  const reason = printable(server.fault?.message ?? 'It gives no reason.');
  return { state: 'failed', error: `Nova could not build ${vm.name}. ${reason}`, report };
}

async function findByMark(session: Session, command: Command): Promise<Server | undefined> {
  const { user } = await session.identity();
  const since = new Date((await sentTime(session, command)) - CLOCK_SLACK_MS).toISOString();
  const servers = await listServers(session, { user_id: user.id, 'changes-since': since });
  return servers.find(({ metadata }) => metadata[OPERATION_KEY] === command.operationId);
}
