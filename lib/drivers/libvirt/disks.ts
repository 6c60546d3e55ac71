import { posix } from 'node:path';
import { groupBy } from '@/lib/model/collections';
import type { DiskFacts } from '@/lib/model/vm';
import { printable } from '../clean-text';
import type { Definition } from './definition';
import { sh } from './shell';
import type { SshHost } from './ssh';
import type { Sighting } from './virsh';

/** Something that a domain has on a host. One on the network needs no host, and is left out. */
export interface Disk {
  /** A file or device, or `pool:POOL/VOLUME`. */
  path: string;
  /**
   * - `present`: it is shared or read-only, and must be on the destination already.
   * - `copied`: a local file, which must not be.
   * - `fixed`: it is local, and no file.
   */
  need: 'present' | 'copied' | 'fixed';
  /** Such as `vda`, and `qcow2`. */
  target: string;
  format: string;
}

export function disksOf(definition: Definition, sharedStorage: string[]): Disk[] {
  const isShared = (path: string) =>
    sharedStorage.some((shared) => `${posix.normalize(path)}/`.startsWith(`${shared}/`));
  return definition.all('devices/disk').flatMap((disk) => {
    const at = (path: string, name: string) => definition.attribute(path, name, disk);
    const pathAt = (source: string) =>
      at(source, 'file') ??
      at(source, 'dev') ??
      at(source, 'dir') ??
      (at(source, 'pool') && `pool:${at(source, 'pool')}/${at(source, 'volume')}`);
    const named = { target: at('target', 'dev') ?? '', format: at('driver', 'type') ?? 'raw' };
    const backing: Disk[] = [];
    for (
      let chain = 'backingStore';
      definition.all(chain, disk).length > 0;
      chain += '/backingStore'
    ) {
      const path = pathAt(`${chain}/source`);
      if (path) backing.push({ ...named, path, need: 'present' });
    }

    const path = pathAt('source');
    if (!path) return backing;
    const isReadOnly = definition.all('readonly', disk).length > 0;
    const local =
      at('source', 'file') && definition.all('shareable', disk).length === 0 ? 'copied' : 'fixed';
    return [{ ...named, path, need: isReadOnly || isShared(path) ? 'present' : local }, ...backing];
  });
}

/** Those of the paths that exist on a host. */
export async function findPaths(host: SshHost, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const tests = paths.map((path) => {
    const [, pool, volume] = /^pool:([^/]*)\/(.*)$/.exec(path) ?? [];
    return pool && volume
      ? sh`if virsh -q vol-key --pool ${pool} --vol ${volume} >/dev/null 2>&1; then echo y; else echo n; fi`
      : sh`if [ -e ${path} ] || [ -L ${path} ]; then echo y; else echo n; fi`;
  });
  const answers = (await host.run(tests)).split('\n');
  return new Set(paths.filter((_path, index) => answers[index] === 'y'));
}

/** Why a host cannot have the VM, or null. */
export function whyBarred(disks: Disk[], found: ReadonlySet<string>): string | null {
  for (const { path, need } of disks) {
    const name = printable(path, 150);
    if (need === 'fixed')
      return `${name} is not declared as shared, and only a file can be copied.`;
    if (need === 'present' && !found.has(path)) return `The host does not have ${name}.`;
    if (need === 'copied' && found.has(path))
      return `The host has a file ${name} already, which a copy never overwrites.`;
  }
  return null;
}

/** What a host keeps for a domain besides its disks goes along only in a live migration. */
export function isTiedWhenOff({ definition, hasSnapshots }: Sighting, disks: Disk[]): boolean {
  const hasState = ['os/nvram', 'devices/tpm'].some((path) => definition.all(path).length > 0);
  return hasState || hasSnapshots || disks.some(({ need }) => need !== 'present');
}

/** `found` has the paths that exist on each of the other hosts. */
export function diskFactsOf(
  seen: Sighting,
  disks: Disk[],
  found: ReadonlyMap<string, ReadonlySet<string>>,
): DiskFacts {
  const others = [...found].filter(([host]) => host !== seen.host);
  const byReason = groupBy(others, ([, paths]) => whyBarred(disks, paths));
  return {
    toCopy: disks.filter(({ need }) => need === 'copied').length,
    isTiedWhenOff: isTiedWhenOff(seen, disks),
    barred: [...byReason].flatMap(([why, hosts]) =>
      why ? { why, hosts: hosts.map(([name]) => name) } : [],
    ),
  };
}
