import { type Host, type HostStatus, hostSchema } from '@/lib/model/host';
import { layoutFromTotals } from '@/lib/model/partly-known';

/** A host of which only the name is known. Its VMs load, and it takes no more. */
export function hostOfUnknownSize(name: string, status: HostStatus): Host {
  const layout = layoutFromTotals({ dedicatedCpus: 0, sharedCpus: 1, memoryMiB: 0 });
  return hostSchema.parse({ ...layout, name, status, known: 'name', reservedMemoryMiB: 0 });
}
