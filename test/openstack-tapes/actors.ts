import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll } from 'vitest';
import { z } from 'zod';
import { HttpClient } from '@/lib/drivers/http/http-client';
import { Session } from '@/lib/drivers/openstack/api/session';
import { newVm } from '@/lib/scheduler/request';
import { carryOut, commandFor, IMPATIENT, named } from '../drivers';

/** Calls Nova directly, as another client of the cloud would. */
export function otherClient(lab) {
  const http = new HttpClient(null, IMPATIENT);
  const session = new Session(http, lab.access);
  afterAll(() => http.close());
  return {
    get: (path, query?, service = 'compute') => session.get(service, path, z.unknown(), query),
    send: async (method, path, body?, service?) =>
      (await session.write({ service, method, path, body })).body,
  };
}

/** The operation's id goes into the request, so it must be the same at each run. */
export function createCommand(name, flavor, host, options = {}) {
  const vm = newVm(name, flavor, { project: 'web', ...options });
  return commandFor('start', vm, host, { operationId: `create-${name}` });
}

export async function createServer(lab, cloud, ...description) {
  const command = createCommand(...description);
  const outcome = await carryOut(cloud, command, lab);
  if (outcome.state !== 'succeeded') throw new Error(outcome.error);
  return { ...command.vm, ...outcome.report, claim: null };
}

/** Boots servers as another client would, by the names in a picture. Gives each once it is active or in error. */
export function booter(lab, nova, { flavors, settings }) {
  return async (name, flavor, { image, hints, ...more } = {}) => {
    const server = {
      name,
      flavorRef: named(flavors, flavor).cloudId,
      imageRef: image ? named(settings.images, image).id : lab.access.image,
      networks: 'none',
      ...more,
    };
    const reply = await nova.send('POST', '/servers', { server, 'os:scheduler_hints': hints });
    return atRest(lab, nova, reply.server.id);
  };
}

export async function atRest(lab, nova, id) {
  for (;;) {
    await sleep(lab.pauseMs);
    const { server } = await nova.get(`/servers/${id}`);
    if (server.status !== 'BUILD' && !server['OS-EXT-STS:task_state']) return server;
  }
}
