import { z } from 'zod';
import { readOpenstackAccess } from '@/lib/formats/credentials/openstack-access';
import { PLATFORMS } from '@/lib/model/cluster';
import {
  type CloudAccess,
  type OpenstackAccess,
  type OvirtAccess,
  openstackAccessSchema,
  ovirtAccessSchema,
} from '@/lib/model/connection';
import { DEFAULT_SYNC_MINUTES } from '@/lib/model/connection-view';
import { invalid, parseInput } from '@/lib/model/errors';

const text = z.string().optional();

/** A connection's form. With stored credentials, the secrets may be left out to keep them. */
export const enteredSchema = z.strictObject({
  platform: z.enum(PLATFORMS),
  /** The text of clouds.yaml or an openrc, and which of its clouds is meant. */
  credentials: text,
  cloud: text,
  url: text,
  username: text,
  password: text,
  ca: text,
  region: text,
  interface: text,
  image: text,
  network: text,
  powerWebhook: text,
  removeWebhook: z.boolean().default(false),
  /** The engine's own cluster. */
  cluster: text,
  syncMinutes: z
    .int()
    .min(1)
    .max(24 * 60)
    .default(DEFAULT_SYNC_MINUTES),
});
export type Entered = z.output<typeof enteredSchema>;

/** A stored secret only ever goes to the address that it was entered for. */
export function accessFrom(entered: Entered, stored?: CloudAccess): CloudAccess {
  if (entered.ca?.includes('PRIVATE KEY'))
    throw invalid('ca: This holds a private key. Paste only the certificate.', 'ca');
  return entered.platform === 'openstack'
    ? openstackAccess(entered, stored?.platform === 'openstack' ? stored : undefined)
    : ovirtAccess(entered, stored?.platform === 'ovirt' ? stored : undefined);
}

function openstackAccess(entered: Entered, stored: OpenstackAccess | undefined): OpenstackAccess {
  const base = openstackLogin(entered, stored);
  const pasted = entered.credentials ? base : undefined;
  const keptWebhook = entered.removeWebhook ? null : stored?.powerWebhook;
  return parseInput(openstackAccessSchema, {
    ...base,
    region: entered.region ?? pasted?.region,
    interface: entered.interface ?? base.interface,
    ca: entered.ca ?? pasted?.ca,
    image: entered.image,
    network: entered.network,
    powerWebhook: entered.powerWebhook ?? keptWebhook,
  });
}

function openstackLogin(
  { credentials, cloud, password }: Entered,
  stored: OpenstackAccess | undefined,
): OpenstackAccess {
  if (credentials) return readOpenstackAccess(credentials, { cloud, password });
  if (!stored) throw invalid('Paste clouds.yaml or an openrc.', 'credentials');
  if (!password) return stored;
  const secret = stored.login.method === 'password' ? { password } : { secret: password };
  return { ...stored, login: { ...stored.login, ...secret } };
}

function ovirtAccess(entered: Entered, stored: OvirtAccess | undefined): OvirtAccess {
  const { url, username, password, ca, cluster } = entered;
  const access = parseInput(ovirtAccessSchema, {
    platform: 'ovirt',
    url,
    username,
    password: password ?? stored?.password,
    ca,
    cluster,
  });
  if (!password && stored && !isSameAddress(access.url, stored.url))
    throw invalid('The address has changed, so enter the password again.', 'password');
  return access;
}

function isSameAddress(a: string, b: string): boolean {
  const plain = (address: string) => new URL(address).href.replace(/\/$/, '');
  return plain(a) === plain(b);
}
