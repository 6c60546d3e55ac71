import { addCount, nameOf } from '@/lib/model/collections';
import type { HostState } from '@/lib/scheduler/state/host-state';
import type { Budget } from '../budget';
import { groupsOn, mostFreeFirst, moveGroupsOff } from '../groups';
import type { Action } from '../plan';
import { compile } from '../problem/problem';
import { Draft } from '../search/draft';
import { Mover } from '../search/mover';
import { migrationOf } from '../steps';
import { openTask } from '../task';
import type { Order } from './orders';
import type { LeftOut, Wave } from './plan';
import { type Terms, vmsToStop } from './terms';
import { WaveBuilder } from './wave';

const CHAIN_DEPTH = 2;
/** A host that this many waves have tried in vain goes behind the others, or it would crowd them out. */
const MOST_TRIES_IN_FRONT = 2;

/** One try at all the waves, with the hosts in a given order. It moves the state's VMs, so use it in a trial. */
export class Pass {
  readonly waves: Wave[] = [];
  /** Why each host was passed over when it was last tried. */
  readonly misses = new Map<HostState, LeftOut['why']>();
  /** The hosts that had a part in an extra move, or that a wave had to do without. */
  readonly suspects = new Set<HostState>();
  private readonly waiting: Set<HostState>;
  private readonly done: HostState[];
  private readonly triesInVain = new Map<HostState, number>();
  /** Compiling costs more than a wave, so a draft is kept for as long as it fills them. */
  private draft: Draft | null = null;

  constructor(
    private readonly terms: Terms,
    private readonly order: Order,
    private readonly budget: Budget,
  ) {
    const { state, goal, options } = terms;
    this.waiting = new Set(goal.hosts.map((name) => state.host(name)));
    this.done = options.done?.flatMap((name) => state.findHost(name) ?? []) ?? [];
  }

  /** The hosts of its order that are in no wave. */
  get left(): HostState[] {
    return this.order.hosts.filter((host) => this.waiting.has(host));
  }

  /** Tells whether it found a host to empty. */
  addWave(): boolean {
    const isHard = (host: HostState) =>
      Number((this.triesInVain.get(host) ?? 0) >= MOST_TRIES_IN_FRONT);
    const left = this.left.sort((a, b) => isHard(a) - isHard(b));
    if (left.length === 0) return false;
    const hasGroups = left.some((host) => groupsOn(this.terms.state, host).length > 0);
    const wave = hasGroups
      ? this.waveWithGroups(left)
      : (this.directWave(left) ?? this.waveByChains(left));
    if (wave.hosts.length === 0) return false;
    this.waves.push(wave);
    for (const host of wave.hosts.map((name) => this.terms.state.host(name))) {
      this.waiting.delete(host);
      this.done.push(host);
    }
    return true;
  }

  /** Null unless direct moves fill the wave, or there is no time for more. */
  private directWave(candidates: HostState[]): Wave | null {
    this.draft ??= this.compileDraft();
    const builder = this.builderOn(this.draft, 0);
    const wanted = Math.min(candidates.length, this.terms.goal.maxHostsOut);
    const isGoodEnough = this.draft.attempt(() => {
      builder.fill(candidates);
      const { hosts, misses } = builder;
      const lacksRoom = hosts.length < wanted && [...misses.values()].includes('room');
      return hosts.length > 0 && (!lacksRoom || this.budget.isOver());
    });
    return isGoodEnough ? this.commit(builder) : null;
  }

  private waveByChains(candidates: HostState[]): Wave {
    this.draft = this.compileDraft();
    const builder = this.builderOn(this.draft, CHAIN_DEPTH);
    builder.fill(candidates);
    return this.commit(builder);
  }

  /** Groups leave first. Should their host then not be emptied, the wave is made again without it. */
  private waveWithGroups(candidates: HostState[], size = this.terms.goal.maxHostsOut): Wave {
    const { state, staying } = this.terms;
    const first = candidates.slice(0, size);
    const destinations = state.hosts
      .filter(
        (host) => !first.includes(host) && !this.terms.options.avoidHosts?.includes(host.name),
      )
      .sort(
        (a, b) => Number(this.waiting.has(a)) - Number(this.waiting.has(b)) || mostFreeFirst(a, b),
      );
    const consent = { leaveAlone: new Set(staying), allowCold: true };
    const { wave, vms } = state.trial(() => {
      const moves = first.flatMap((host) => moveGroupsOff(state, host, destinations, consent));
      const others = this.waveByChains(first);
      const steps = [...moves, ...others.steps];
      return { wave: { ...others, steps }, vms: steps.map(({ vmId }) => state.vm(vmId)) };
    });
    this.draft = null;
    const missed = first.filter(({ name }) => !wave.hosts.includes(name));
    if (missed.length === 0) {
      for (const vm of vms) state.put(vm);
      return wave;
    }
    // With fewer of its like out, a host may find the room that it lacked.
    if (wave.hosts.length === 0 && first.length > 1)
      return this.waveWithGroups(candidates, first.length - 1);
    return this.waveWithGroups(
      candidates.filter((host) => !missed.includes(host)),
      size,
    );
  }

  /** A host that is done may have a newer hypervisor by then, so no plan counts on its VMs to move. */
  private compileDraft(): Draft {
    const { state, options, staying } = this.terms;
    const settled = this.done.flatMap((host) => host.vmIds);
    const consent = { leaveAlone: [...staying, ...settled], allowCold: true };
    return new Draft(compile(state, openTask(state, options), { ...options, ...consent }));
  }

  private builderOn(draft: Draft, depth: number): WaveBuilder {
    return new WaveBuilder(
      this.terms,
      new Mover(draft, this.budget, { depth }),
      this.waiting,
      this.order.defers,
    );
  }

  private commit({ hosts, misses, mover }: WaveBuilder): Wave {
    const { state, stopped, scarcity } = this.terms;
    for (const { resident, from, to } of mover.draft.moves) {
      if (hosts.includes(from) && !this.waiting.has(to.state)) continue;
      scarcity.note(resident.seat.kind, mover.draft.hosts);
      for (const host of [from.state, to.state])
        if (this.waiting.has(host)) this.suspects.add(host);
    }
    for (const [host, why] of misses) {
      this.misses.set(host, why);
      addCount(this.triesInVain, host, 1);
      this.suspects.add(host);
    }
    const steps = mover.draft
      .commit()
      .flatMap(({ resident, moved }): Action | Action[] =>
        moved.vm.placement ? migrationOf(state, resident.vm, moved.vm.placement) : [],
      );
    const emptied = hosts.map((host) => host.state);
    const stopVmIds = emptied.flatMap((host) => vmsToStop(host, stopped)).map(({ id }) => id);
    return { hosts: emptied.map(nameOf), steps, stopVmIds };
  }
}
