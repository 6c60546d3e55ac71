import type { HeldDevices, PciPool } from '@/lib/model/devices';
import { type Host, traitsOf } from '@/lib/model/host';
import type { Shape } from '@/lib/model/shape';
import type { Placement } from '@/lib/model/vm';
import { type FreeDevices, freeIn, type PciDemand, poolsFor, takePci } from '../devices/pci';
import {
  type ProviderPool,
  type ProviderTree,
  poolSuits,
  providerDemandsOf,
  providerPoolsOf,
  takeFromProviders,
} from '../devices/providers';

interface Holder {
  shape: Shape;
  pci: PciDemand;
  placement: Placement;
}

interface Account {
  free: Map<string, number>;
  /** By VM id. */
  held: Map<string, HeldDevices>;
  /** The pools that a VM may have drawn on, where nobody said which it did. */
  inDoubt: Set<string>;
  /** Some VM holds PCI devices that `free` does not leave out. */
  hasUnaccountedUse: boolean;
}

/** A host's PCI pools and child providers, and who holds what of them. */
export class HostDevices implements ProviderTree {
  readonly pciPools: readonly PciPool[];
  readonly pools: readonly ProviderPool[];
  readonly rootTraits: ReadonlySet<string>;
  readonly totals: FreeDevices;
  private readonly holders = new Map<string, Holder>();
  private lastAccount: Account | undefined;

  /** Null for a host that has none, as most have. */
  static of(host: Host): HostDevices | null {
    return host.pciPools?.length || host.providers?.length ? new HostDevices(host) : null;
  }

  private constructor(private readonly host: Host) {
    this.pciPools = host.pciPools ?? [];
    this.pools = providerPoolsOf(host);
    this.rootTraits = new Set(traitsOf(host));
    this.totals = new Map(
      [...this.pciPools, ...this.pools].map(({ name, total }) => [name, total]),
    );
  }

  get account(): Readonly<Account> {
    this.lastAccount ??= this.addUp();
    return this.lastAccount;
  }

  hold(vmId: string, holder: Holder): void {
    const { requests, unknownAliases } = holder.pci;
    if (holder.shape.groups.size + requests.length + unknownAliases.length === 0) return;
    this.holders.set(vmId, holder);
    this.lastAccount = undefined;
  }

  release(vmId: string): void {
    if (this.holders.delete(vmId)) this.lastAccount = undefined;
  }

  copyUseOf(other: HostDevices): void {
    for (const [vmId, holder] of other.holders) this.holders.set(vmId, holder);
  }

  freePciOn(cell: number): number {
    const pools = this.pciPools.filter((pool) => pool.cell === cell);
    return freeIn(pools, this.account.free);
  }

  /** What was reported comes first. The other VMs get what Nova would give them of the rest. */
  private addUp(): Account {
    const account: Account = {
      free: new Map(this.totals),
      held: new Map(),
      inDoubt: new Set(),
      hasUnaccountedUse: false,
    };
    function charge(vmId: string, devices: HeldDevices | null | undefined): void {
      for (const [name, count] of Object.entries(devices ?? {})) {
        const free = account.free.get(name);
        if (free === undefined) continue;
        account.free.set(name, free - count);
        account.held.set(vmId, { ...account.held.get(vmId), [name]: count });
      }
    }
    for (const [vmId, { placement }] of this.holders) charge(vmId, placement.devices);
    for (const [vmId, holder] of this.holders) {
      const isStated = ({ name }: { name: string }) => holder.placement.devices?.[name];
      if (!this.pciPools.some(isStated)) charge(vmId, this.guessPci(holder, account));
      if (!this.pools.some(isStated)) charge(vmId, this.guessProviders(holder, account));
    }
    return account;
  }

  private guessPci({ pci, placement }: Holder, account: Account): HeldDevices | null {
    const { free, inDoubt } = account;
    const seating = { cells: this.host.cells, cellIds: placement.cells.map(({ cell }) => cell) };
    const taken = takePci(this.pciPools, free, pci.requests, seating);
    // With nothing free near the guest, its policy gives every pool that it may have used.
    const choices = pci.requests.map((each) => poolsFor(this.pciPools, new Map(), each, seating));
    const isUnaccounted = !taken || pci.unknownAliases.length > 0;
    account.hasUnaccountedUse ||= isUnaccounted;
    const doubted = isUnaccounted ? [this.pciPools] : choices.filter(isChoice);
    for (const { name } of doubted.flat()) inDoubt.add(name);
    return taken;
  }

  private guessProviders({ shape }: Holder, { free, inDoubt }: Account): HeldDevices | null {
    const taken = takeFromProviders(this, free, shape);
    const choices = providerDemandsOf(shape).map((demand) =>
      this.pools.filter((pool) => poolSuits(pool, demand)),
    );
    for (const { name } of (taken ? choices.filter(isChoice) : choices).flat()) inDoubt.add(name);
    return taken;
  }
}

function isChoice(pools: readonly unknown[]): boolean {
  return pools.length > 1;
}
