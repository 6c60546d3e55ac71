import { canonicalJson } from '@/lib/model/collections';
import type { Flavor } from '@/lib/model/flavor';
import { type Vm, vmOptionsSchema } from '@/lib/model/vm';
import { requestFor } from '@/lib/scheduler/request';
import type { Filter } from '@/lib/scheduler/rule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { Dimensions } from './dimensions';
import { cellEligibility, eligibility, type HostTest, isSummed } from './eligibility';
import { type TwinOf, twinsAmong } from './hardware';
import { Kind } from './kind';

/** All that a compiled rule may read of a VM, besides its flavor. */
const OPTIONS = [
  ...vmOptionsSchema.keyof().options.filter((key) => key !== 'name'),
  'state' as const,
];

const BYTES = new TextDecoder();

/** Sorts VMs into kinds, asking the rules once for each distinct flavor and set of options. */
export class Kinds {
  readonly dimensions: Dimensions;
  private readonly twinOf: TwinOf;
  private readonly byTraits = new Map<string, Kind>();
  private readonly lastPlaced: { vm: Vm; kind: Kind }[] = [];
  private readonly cellTests = new Map<string, HostTest>();
  private readonly bySignature = new Map<string, Kind>();
  private readonly flavorNumbers = new Map<Flavor, number>();
  private readonly numbersByText = new Map<string, number>();

  constructor(
    private readonly state: ClusterState,
    private readonly takesVms: HostTest,
    /** The groups whose rules are summed too. Each multiplies the number of kinds. */
    private readonly isCounted: (group: string) => boolean,
  ) {
    this.twinOf = twinsAmong(state.hosts);
    this.dimensions = new Dimensions(state, this.twinOf);
  }

  /** `allows` narrows the hosts, and must be the same for VMs with the same options. */
  of(vm: Vm, filters: readonly Filter[], allows: HostTest = () => true): Kind {
    const flavor = this.numberOf(vm.flavor);
    const isPlaced = this.state.heldPlacement(vm) !== null;
    // Most VMs have the options of the last VM of their flavor, which spares building a key.
    const last = isPlaced ? this.lastPlaced[flavor] : undefined;
    if (last && OPTIONS.every((key) => vm[key] === last.vm[key])) return last.kind;

    // A VM that waits to start is never of one kind with a VM that moves.
    const family = `${flavor} ${isPlaced}`;
    const traits = `${family} ${JSON.stringify(OPTIONS.map((key) => vm[key]))}`;
    const kind = this.byTraits.get(traits) ?? this.compile(vm, family, filters, allows);
    this.byTraits.set(traits, kind);
    if (isPlaced) this.lastPlaced[flavor] = { vm, kind };
    return kind;
  }

  private compile(vm: Vm, family: string, filters: readonly Filter[], allows: HostTest): Kind {
    const request = requestFor(this.state, vm);
    const countsGroup = vm.group !== null && this.isCounted(vm.group);
    const demand = this.dimensions.declare(
      request,
      filters.filter((filter) => isSummed(filter) || (countsGroup && filter.kind === 'group')),
    );
    const isEligible = eligibility(this.state, request, filters);
    const cellsSuit =
      this.cellTests.get(family) ?? cellEligibility(this.state, request, filters, this.twinOf);
    this.cellTests.set(family, cellsSuit);
    const eligible = new Uint8Array(this.state.hosts.length);
    this.state.hosts.forEach((host, index) => {
      const isOpen = this.takesVms(host) && allows(host);
      if (isOpen && cellsSuit(host) && isEligible(host)) eligible[index] = 1;
    });
    const signature = `${family} ${JSON.stringify(demand)} ${BYTES.decode(eligible)}`;
    const kind =
      this.bySignature.get(signature) ??
      new Kind(this.bySignature.size, vm, demand, eligible, this.dimensions);
    this.bySignature.set(signature, kind);
    return kind;
  }

  /** Each VM carries a copy of its flavor. Equal copies get one number. */
  private numberOf(flavor: Flavor): number {
    const known = this.flavorNumbers.get(flavor);
    if (known !== undefined) return known;
    const text = canonicalJson(flavor);
    const number = this.numbersByText.get(text) ?? this.numbersByText.size;
    this.numbersByText.set(text, number);
    this.flavorNumbers.set(flavor, number);
    return number;
  }
}
