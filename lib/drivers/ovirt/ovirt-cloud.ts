import type { OvirtAccess } from '@/lib/model/connection';
import { count, listNames } from '@/lib/model/words';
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
    records: null,
    catalog: null,
    close: () => http.close(),
  };
}

async function check(engine: Engine, access: OvirtAccess): Promise<ConnectionCheck> {
  const clusters = (await engine.clusters()).map(({ id, name }) => ({ id, name: cleanName(name) }));
  if (access.cluster === null && clusters.length > 1) {
    const message = `Choose one of the engine's clusters: ${listNames(clusters.map(({ name }) => name))}.`;
    return { ok: false, problem: 'choice', message, choices: { clusters } };
  }
  const cluster = await engine.cluster();
  const hosts = count((await listHosts(engine, cluster)).length, 'host');
  const summary = `oVirt, cluster ${cleanName(cluster.name)}, ${hosts}, signed in as ${access.username}`;
  return { ok: true, summary, choices: { clusters } };
}
