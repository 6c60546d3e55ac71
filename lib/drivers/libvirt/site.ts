import { byName, itemAt } from '@/lib/model/collections';
import type { LibvirtAccess } from '@/lib/model/connection';
import { conflict } from '@/lib/model/errors';
import { messageOf } from '../http/failures';
import { SshHost } from './ssh';

/** The hosts of one connection. */
export class Site {
  readonly hosts: SshHost[];
  private readonly hostsByName: ReadonlyMap<string, SshHost>;

  constructor(readonly access: LibvirtAccess) {
    this.hosts = access.hosts.map((spec) => new SshHost(spec, access));
    this.hostsByName = byName(this.hosts);
  }

  host(name: string): SshHost {
    const host = this.hostsByName.get(name);
    if (!host) throw conflict(`The connection has no host named ${name}.`);
    return host;
  }

  /** Asks all hosts at once. One that fails does not hold up the others. */
  async askAll<Answer>(question: (host: SshHost) => Promise<Answer>, hosts = this.hosts) {
    const answers = new Map<string, Answer>();
    const failures = new Map<string, string>();
    const outcomes = await Promise.allSettled(hosts.map(question));
    for (const [index, outcome] of outcomes.entries()) {
      const { name } = itemAt(hosts, index);
      if (outcome.status === 'fulfilled') answers.set(name, outcome.value);
      else failures.set(name, messageOf(outcome.reason));
    }
    return { answers, failures };
  }
}
