import type { LibvirtAccess } from '@/lib/model/connection';
import { count, listNames } from '@/lib/model/words';
import type { Cloud, ConnectionCheck } from '../cloud';
import type { Command, Observation } from '../driver';
import { afterSending } from '../http/failures';
import { abortJob } from './job';
import { observe } from './observe';
import { readPicture } from './picture';
import { homeOf, send } from './send';
import { Site } from './site';
import { listUuids } from './virsh';

/** Plain libvirt hosts, over ssh. Keep it between calls, which then share their connections. */
export function libvirtCloud(access: LibvirtAccess): Cloud {
  const site = new Site(access);
  const furthest = new Map<string, number>();
  const answers = (name: string) =>
    listUuids(site.host(name)).then(
      () => true,
      () => false,
    );

  /** Pages that the guest writes to are copied again, which is no step back to a person. */
  async function follow(command: Command): Promise<Observation> {
    const { operationId } = command;
    const seen = await observe(site, command);
    const progress = furthest.get(operationId) ?? 0;
    furthest.delete(operationId);
    if (seen.state !== 'running') return seen;
    furthest.set(operationId, Math.max(progress, seen.progress));
    return { ...seen, progress: Math.max(progress, seen.progress) };
  }

  return {
    check: () => check(site),
    read: (_cursor, onProgress) => readPicture(site, onProgress),
    send: (command) => send(site, command),
    observe: (command) => afterSending(() => follow(command)),
    async abort(command) {
      const { kind, operationId, vm } = command;
      if (kind === 'migrate')
        await abortJob(site.host(homeOf(command)), operationId, vm.cloudId ?? '');
    },
    // Only Headroom places VMs, so a host's status is Headroom's own record.
    async setHostStatus(name, status) {
      return status !== 'enabled' || (await answers(name)) ? status : 'down';
    },
    answersSince: answers,
    records: null,
    catalog: null,
    async close() {
      await Promise.all(site.hosts.map((host) => host.close()));
    },
  };
}

/** A host whose key is pinned may be silent for now, as in a sync. */
async function check(site: Site): Promise<ConnectionCheck> {
  const { answers, failures } = await site.askAll(listUuids);
  const failed = site.hosts.filter(({ name }) => failures.has(name));
  const hostKeys = failed.flatMap(({ name, strangeKey, spec }) =>
    strangeKey ? { name, fingerprint: strangeKey, hasChanged: spec.hostKey !== null } : [],
  );
  if (hostKeys.length > 0) {
    const message = `Confirm the host keys of ${listNames(
      hostKeys.map(({ name }) => name),
      5,
    )}.`;
    return { ok: false, problem: 'host-keys', message, choices: { hostKeys } };
  }
  const fatal = failed.find(
    ({ spec, wasLoginRefused }) => answers.size === 0 || wasLoginRefused || !spec.hostKey,
  );
  if (fatal)
    return {
      ok: false,
      problem: fatal.wasLoginRefused ? 'login' : 'address',
      message: `${failures.get(fatal.name)}`,
    };
  const domains = new Set([...answers.values()].flat()).size;
  const silent =
    failed.length > 0 ? `, but no answer from ${listNames([...failures.keys()], 3)}` : '';
  const summary = `libvirt on ${count(answers.size, 'host')} with ${count(domains, 'domain')}, signed in as ${site.access.username}${silent}`;
  return { ok: true, summary, choices: {} };
}
