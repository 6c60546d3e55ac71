import type { OvirtAccess } from '@/lib/model/connection';
import { count } from '@/lib/model/words';
import { cleanName } from '../clean-text';
import type { Cloud, ConnectionCheck } from '../cloud';
import { failedCheck } from '../http/failures';
import { DEFAULT_LIMITS, HttpClient } from '../http/http-client';
import { Reading } from '../reading';
import { engineDriver } from './commands';
import { Engine } from './engine';
import { listHosts, readPicture } from './picture';

/** Connects on first use. Keep it between calls: each new one opens a login on the engine. */
export function ovirtCloud(access: OvirtAccess, limits = DEFAULT_LIMITS): Cloud {
  const http = new HttpClient(access.ca, limits);
  const engine = new Engine(http, access);
  return {
    ...engineDriver(engine),
    check: () => check(engine, access).catch(failedCheck),
    // The engine cannot list what has changed.
    read: (_cursor, onProgress) => readPicture(new Reading(engine, onProgress)),
    catalog: null,
    close: () => http.close(),
  };
}

/** Passes with no cluster chosen, so that the user can choose from those that it lists. */
async function check(engine: Engine, access: OvirtAccess): Promise<ConnectionCheck> {
  const clusters = (await engine.clusters()).map(({ id, name }) => ({ id, name: cleanName(name) }));
  let found = count(clusters.length, 'cluster');
  if (access.cluster !== null || clusters.length === 1) {
    const cluster = await engine.cluster();
    const hosts = await listHosts(engine, cluster);
    found = `cluster ${cleanName(cluster.name)}, ${count(hosts.length, 'host')}`;
  }
  const summary = `oVirt, ${found}, signed in as ${access.username}`;
  return { ok: true, summary, choices: { clusters } };
}
