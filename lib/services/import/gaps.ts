import type { Host } from '@/lib/model/host';
import type { Gap } from '@/lib/model/import-preview';
import { hasKnownLayout } from '@/lib/model/partly-known';
import type { Snapshot } from '@/lib/model/snapshot';
import { listNames } from '@/lib/model/words';

/** What is still unknown about a cluster. */
export function gapsOf({ cluster, hosts }: Snapshot): Gap[] {
  const gaps: Gap[] = [];
  function addFor(lacks: (host: Host) => boolean, subject: string, command: string): void {
    const names = hosts.filter(lacks).map((host) => host.name);
    if (names.length > 0) gaps.push({ what: `${subject} ${listNames(names, 6)}`, command });
  }
  addFor(
    (host) => !hasKnownLayout(host),
    'The layout and CPU sets of',
    'virsh capabilities > HOST.xml; cp /etc/nova/nova.conf HOST.conf',
  );
  addFor(
    (host) => host.known === 'layout',
    'The pins of the VMs on',
    'virsh dumpxml UUID > UUID.xml',
  );
  if (cluster.settings.policyAssumed) {
    gaps.push({
      what: "The scheduler's filters and multipliers, so the policy is assumed",
      command: 'cp /etc/nova/nova.conf scheduler.conf',
    });
  }
  return gaps;
}
