import ssh2 from 'ssh2';
import { firstDuplicate } from '@/lib/model/collections';
import {
  type Entered,
  type LibvirtAccess,
  type LibvirtHost,
  libvirtAccessSchema,
  libvirtHostSchema,
} from '@/lib/model/connection';
import type { AccessFacts } from '@/lib/model/connection-view';
import { invalid, parseInput } from '@/lib/model/errors';
import { listNames } from '@/lib/model/words';

const SSH_PORT = 22;

function linesOf(text = ''): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '');
}

export function libvirtAccess(entered: Entered, stored: LibvirtAccess | undefined): LibvirtAccess {
  const confirmed = linesOf(entered.hostKeys).map((line) => line.split(/\s+/));
  const hosts = linesOf(entered.hosts).map((line) => {
    const host = readHost(line);
    const earlier = stored?.hosts.find(({ name }) => name === host.name);
    const hostKey = confirmed.find(([name]) => name === host.name)?.[1] ?? earlier?.hostKey ?? null;
    return { ...host, hostKey };
  });
  const repeated =
    firstDuplicate(hosts.map(({ name }) => name)) ?? firstDuplicate(hosts.map(addressOf));
  if (repeated) throw invalid(`hosts: ${repeated} is listed twice.`, 'hosts');

  const access = parseInput(libvirtAccessSchema, {
    platform: 'libvirt',
    hosts,
    username: entered.username,
    privateKey: entered.privateKey ?? stored?.privateKey,
    passphrase: entered.privateKey ? entered.password : stored?.passphrase,
    sharedStorage: linesOf(entered.sharedStorage).map((path) => path.replace(/(?<=.)\/+$/, '')),
    forceStopSeconds: entered.forceStopSeconds,
  });
  checkKey(access);
  return access;
}

function withoutNumbers(name: string): string {
  return name.replace(/\d+/g, '');
}

/** `NAME [ADDRESS[:PORT] [ADDRESS FOR MIGRATIONS]]` */
function readHost(line: string): LibvirtHost {
  const [name = '', reachedAt = name, migrationAddress = name, ...rest] = line.split(/\s+/);
  if (reachedAt !== name && withoutNumbers(reachedAt) === withoutNumbers(name))
    throw invalid(
      `hosts: ${name} and ${reachedAt} look like two hosts. Give each a line.`,
      'hosts',
    );
  const [, inBrackets, plain, port = SSH_PORT] =
    /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(reachedAt) ?? [];
  const host = libvirtHostSchema.safeParse({
    name,
    address: inBrackets ?? plain,
    port: Number(port),
    migrationAddress: migrationAddress.replace(/^\[(.+)\]$/, '$1'),
  }).data;
  if (host && rest.length === 0) return host;
  throw invalid(
    `hosts: "${line.slice(0, 80)}" is not a host such as kvm-01, or kvm-01 192.0.2.1:22.`,
    'hosts',
  );
}

function checkKey({ privateKey, passphrase }: LibvirtAccess): void {
  const key = ssh2.utils.parseKey(privateKey, passphrase ?? undefined);
  if (!(key instanceof Error) && key.isPrivateKey()) return;
  const problem =
    key instanceof Error ? `It cannot be read. ${key.message}.` : 'This is a public key.';
  throw invalid(`privateKey: ${problem}`, 'privateKey');
}

function addressOf({ address, port }: LibvirtHost): string {
  return (address.includes(':') ? `[${address}]` : address) + (port === SSH_PORT ? '' : `:${port}`);
}

function lineOf(host: LibvirtHost): string {
  const { name, migrationAddress } = host;
  if (migrationAddress !== name) return `${name} ${addressOf(host)} ${migrationAddress}`;
  return addressOf(host) === name ? name : `${name} ${addressOf(host)}`;
}

export function libvirtFacts(access: LibvirtAccess): AccessFacts {
  const { platform, hosts, username, sharedStorage, forceStopSeconds } = access;
  return {
    platform,
    url: listNames(hosts.map(addressOf), 3),
    login: username,
    ca: null,
    hosts: hosts.map(lineOf).join('\n'),
    sharedStorage,
    forceStopSeconds,
  };
}
