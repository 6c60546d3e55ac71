import { canonicalJson, itemAt } from '@/lib/model/collections';
import type { Flavor } from '@/lib/model/flavor';
import { type Vm, vmOptionsSchema } from '@/lib/model/vm';
import { type Request, requestFor } from '@/lib/scheduler/request';
import type { Filter } from '@/lib/scheduler/rule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { type Applicant, lazyRequest } from './applicant';
import { byFieldsRead } from './by-fields-read';
import { type Demand, Dimensions } from './dimensions';
import { ANY_HOST, cellEligibility, eligibility, type HostTest, isSummed } from './eligibility';
import { twinsAmong } from './hardware';
import { type HostSet, HostSets } from './host-sets';
import { Kind } from './kind';

/** All that a compiled rule may read of a VM, besides its flavor. */
const OPTIONS = [
  ...vmOptionsSchema.keyof().options.filter((key) => key !== 'name'),
  'state' as const,
];

/**
 * Sorts VMs into kinds. A rule is put to every host only once for each set of values that it
 * reads, or the work would grow with projects times groups times hosts.
 */
export class Kinds {
  readonly dimensions: Dimensions;
  private readonly hostSets: HostSets;
  private readonly demandOf: (vm: Applicant) => Demand;
  private readonly hostsWithCellsFor: (vm: Applicant) => HostSet;
  private readonly hostsAllowedBy: Map<Filter, (vm: Applicant) => HostSet>;
  private readonly byTraits = new Map<string, Kind>();
  private readonly lastPlaced: { vm: Vm; kind: Kind }[] = [];
  private readonly bySignature = new Map<string, Kind>();
  private readonly flavors: Flavor[] = [];
  private readonly flavorNumbers = new Map<Flavor, number>();
  private readonly numbersByText = new Map<string, number>();

  constructor(
    private readonly state: ClusterState,
    filters: readonly Filter[],
    private readonly takesVms: HostTest,
    /** The groups whose rules are summed too. Each multiplies the number of kinds. */
    private readonly isCounted: (group: string) => boolean,
  ) {
    const twinOf = twinsAmong(state.hosts);
    const summed = filters.filter(isSummed);
    const hostsFor = (test: (request: Request) => HostTest) =>
      byFieldsRead((vm: Applicant) => this.hostSets.passing(test(lazyRequest(state, vm))));

    this.dimensions = new Dimensions(state, twinOf);
    this.hostSets = new HostSets(state.hosts);
    this.demandOf = byFieldsRead((vm) => {
      // A capacity may look at the VM only once it is asked about a host.
      for (const filter of summed) this.hostsAllowedBy.get(filter)?.(vm);
      return this.dimensions.declare(lazyRequest(state, vm), summed);
    });
    this.hostsWithCellsFor = hostsFor((request) =>
      cellEligibility(state, request, filters, twinOf),
    );
    this.hostsAllowedBy = new Map(
      filters.map((filter) => [
        filter,
        hostsFor((request) => eligibility(state, request, [filter])),
      ]),
    );
  }

  /** `allows` narrows the hosts, and must be the same for VMs with the same options. */
  of(vm: Vm, filters: readonly Filter[], allows = ANY_HOST): Kind {
    const flavor = this.numberOf(vm.flavor);
    const isPlaced = this.state.heldPlacement(vm) !== null;
    // Most VMs have the options of the last VM of their flavor, which spares building a key.
    const last = isPlaced ? this.lastPlaced[flavor] : undefined;
    if (last && OPTIONS.every((key) => vm[key] === last.vm[key])) return last.kind;

    const traits = `${flavor} ${isPlaced} ${JSON.stringify(OPTIONS.map((key) => vm[key]))}`;
    const kind = this.byTraits.get(traits) ?? this.compile(vm, isPlaced, filters, allows);
    this.byTraits.set(traits, kind);
    if (isPlaced) this.lastPlaced[flavor] = { vm, kind };
    return kind;
  }

  private compile(vm: Vm, isPlaced: boolean, filters: readonly Filter[], allows: HostTest): Kind {
    const { hostSets, dimensions } = this;
    const flavor = this.numberOf(vm.flavor);
    const applicant = { ...vm, flavor: itemAt(this.flavors, flavor), isPlaced };
    const demand =
      vm.group !== null && this.isCounted(vm.group)
        ? dimensions.declare(
            requestFor(this.state, vm),
            filters.filter((filter) => isSummed(filter) || filter.kind === 'group'),
          )
        : this.demandOf(applicant);
    const eligible = hostSets.commonTo([
      hostSets.passing(this.takesVms),
      hostSets.passing(allows),
      this.hostsWithCellsFor(applicant),
      ...filters.flatMap((filter) => this.hostsAllowedBy.get(filter)?.(applicant) ?? []),
    ]);

    // A VM that waits to start is never of one kind with a VM that moves.
    const signature = `${flavor} ${isPlaced} ${JSON.stringify(demand)} ${eligible.number}`;
    const kind =
      this.bySignature.get(signature) ??
      new Kind(this.bySignature.size, vm, demand, eligible.members, dimensions);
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
    this.flavors[number] ??= flavor;
    this.flavorNumbers.set(flavor, number);
    return number;
  }
}
