import type { OpenstackAccess } from '@/lib/model/connection';
import type { Cloud } from '../cloud';
import { DEFAULT_LIMITS, HttpClient } from '../http/http-client';
import { Reading } from '../reading';
import { Session } from './api/session';
import { novaCatalog } from './catalog';
import { checkOpenstack } from './check';
import { serverCommands } from './commands/commands';
import { setHostStatus } from './host-status';
import { readPicture } from './read/picture';
import { Providers } from './read/providers';

/** Connects on first use. Keep it between calls: it holds the token and the hosts' inventories. */
export function openstackCloud(access: OpenstackAccess, limits = DEFAULT_LIMITS): Cloud {
  const http = new HttpClient(access.ca, limits);
  const session = new Session(http, access);
  const providers = new Providers(session);
  return {
    ...serverCommands(session),
    setHostStatus: (host, status) => setHostStatus(session, host, status),
    check: () => checkOpenstack(session),
    read: (cursor, onProgress) => readPicture(new Reading(session, onProgress), providers, cursor),
    catalog: novaCatalog(session),
    close: () => http.close(),
  };
}
