import { itemAt } from './collections';
import type { Flavor } from './flavor';
import type { Host } from './host';
import type { Snapshot } from './snapshot';
import type { Vm } from './vm';

/** A snapshot for another thread. Its hosts and VMs are bytes, which a message can hand over uncopied. */
export interface PackedSnapshot {
  rest: Omit<Snapshot, 'hosts' | 'vms'>;
  /** Each VM names its flavor by a position in this list, so that shared copies stay shared. */
  vmFlavors: Flavor[];
  hosts: Slice[];
  vms: Slice[];
}

type Slice = Uint8Array<ArrayBuffer>;
type PackedVm = Omit<Vm, 'flavor'> & { flavor: number };

/** Each slice takes about 10 ms. */
const HOSTS_A_SLICE = 500;
const VMS_A_SLICE = 2000;

/** Packs in slices and lets other work run between them, where cloning would hold the thread throughout. */
export async function packSnapshot({ hosts, vms, ...rest }: Snapshot): Promise<PackedSnapshot> {
  const positions = new Map<Flavor, number>();
  function packVm(vm: Vm): PackedVm {
    const flavor = positions.get(vm.flavor) ?? positions.size;
    positions.set(vm.flavor, flavor);
    return { ...vm, flavor };
  }
  return {
    rest,
    hosts: await packSlices(hosts, HOSTS_A_SLICE, (host) => host),
    vms: await packSlices(vms, VMS_A_SLICE, packVm),
    vmFlavors: [...positions.keys()],
  };
}

/** The transfer list for `postMessage`. The packed snapshot cannot be sent again after it. */
export function buffersOf({ hosts, vms }: PackedSnapshot): ArrayBuffer[] {
  // Slices that came from another process are views of one buffer, which is not ours to give away.
  return [...hosts, ...vms]
    .filter(({ byteLength, buffer }) => byteLength === buffer.byteLength)
    .map(({ buffer }) => buffer);
}

export function unpackSnapshot({ rest, vmFlavors, hosts, vms }: PackedSnapshot): Snapshot {
  return {
    ...rest,
    hosts: unpackSlices<Host>(hosts),
    vms: unpackSlices<PackedVm>(vms).map((vm) => ({ ...vm, flavor: itemAt(vmFlavors, vm.flavor) })),
  };
}

async function packSlices<T>(
  items: T[],
  size: number,
  pack: (item: T) => object,
): Promise<Slice[]> {
  const slices: Slice[] = [];
  for (let start = 0; start < items.length; start += size) {
    if (start > 0) await new Promise((resolve) => setTimeout(resolve));
    const text = JSON.stringify(items.slice(start, start + size).map(pack));
    slices.push(new TextEncoder().encode(text));
  }
  return slices;
}

function unpackSlices<T>(slices: Slice[]): T[] {
  return slices.flatMap((bytes): T[] => JSON.parse(new TextDecoder().decode(bytes)));
}
