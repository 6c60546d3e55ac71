import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import pLimit from 'p-limit';
import ssh2, { type Client, type ClientChannel } from 'ssh2';
import { propertyOf } from '@/lib/model/collections';
import type { LibvirtAccess, LibvirtHost } from '@/lib/model/connection';
import { printable } from '../clean-text';
import { messageOf } from '../http/failures';

const CONNECT_MS = 30_000;
const SCRIPT_MS = 120_000;
const KEEPALIVE_MS = 10_000;
/** sshd allows ten on one connection. */
const MOST_SESSIONS = 6;

const PREAMBLE = 'export LC_ALL=C LIBVIRT_DEFAULT_URI=qemu:///system';

/** One host's ssh connection, which is opened on first use and again after it has broken. */
export class SshHost {
  readonly name: string;
  /** The fingerprint that the host showed, if that is not the pinned one. */
  strangeKey: string | null = null;
  wasLoginRefused = false;
  private connection: Promise<Client> | null = null;
  private readonly sessions = pLimit(MOST_SESSIONS);

  constructor(
    readonly spec: LibvirtHost,
    private readonly access: Pick<LibvirtAccess, 'username' | 'privateKey' | 'passphrase'>,
  ) {
    this.name = spec.name;
  }

  /** The address at which another host reaches this one's libvirt. */
  get uri(): string {
    return `qemu+ssh://${this.access.username}@${this.peerAddress}/system`;
  }

  get peerAddress(): string {
    const address = this.spec.migrationAddress;
    return address.includes(':') ? `[${address}]` : address;
  }

  /** Runs a script with `sh`, and gives what it printed. It throws unless the script ends with 0. */
  run(lines: string[]): Promise<string> {
    // As a whole, so that one which is cut off on its way does nothing.
    const script = ['{', PREAMBLE, ...lines, '} </dev/null', ''].join('\n');
    return this.sessions(() => this.execute(script)).catch((error) => {
      throw new Error(`${this.name}: ${printable(messageOf(error), 500)}`);
    });
  }

  async close(): Promise<void> {
    const client = await this.connection?.catch(() => null);
    client?.end();
  }

  private async execute(script: string): Promise<string> {
    this.connection ??= this.connect();
    const client = await this.connection;
    const timer = setTimeout(() => client.destroy(), SCRIPT_MS);
    try {
      const channel = await new Promise<ClientChannel>((resolve, reject) =>
        client.exec('sh -s', (error, opened) => (error ? reject(error) : resolve(opened))),
      );
      channel.end(script);
      const [output, errors, [code]] = await Promise.all([
        text(channel),
        text(channel.stderr),
        once(channel, 'close'),
      ]);
      if (code === 0) return output;
      throw new Error(
        typeof code === 'number'
          ? errors || `A command ended with ${code}.`
          : 'The connection broke.',
      );
    } finally {
      clearTimeout(timer);
    }
  }

  private connect(): Promise<Client> {
    const { address, port, hostKey } = this.spec;
    const { username, privateKey, passphrase } = this.access;
    const client = new ssh2.Client();
    const connection = new Promise<Client>((resolve, reject) => {
      const end = (error: Error) => {
        if (this.connection === connection) this.connection = null;
        reject(this.explain(error));
      };
      client.on('ready', () => resolve(client));
      client.on('error', end);
      client.on('close', () => end(new Error('The connection closed.')));
    });
    client.connect({
      host: address,
      port,
      username,
      privateKey,
      passphrase: passphrase ?? undefined,
      readyTimeout: CONNECT_MS,
      keepaliveInterval: KEEPALIVE_MS,
      hostVerifier: (key: Buffer) => {
        this.strangeKey = fingerprintOf(key) === hostKey ? null : fingerprintOf(key);
        return this.strangeKey === null;
      },
    });
    return connection;
  }

  private explain(error: Error): Error {
    this.wasLoginRefused = propertyOf(error, 'level') === 'client-authentication';
    if (this.wasLoginRefused)
      return new Error(`It does not accept the key for ${this.access.username}.`);
    if (this.strangeKey)
      return new Error(`Its host key ${this.strangeKey} has not been confirmed.`);
    return new Error(
      `It does not answer on ${this.spec.address}, port ${this.spec.port}. ${error.message}`,
    );
  }
}

/** As `ssh-keygen -l` prints it. */
function fingerprintOf(key: Buffer): string {
  return `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
}
