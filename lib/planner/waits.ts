import type { Step } from './plan';
import type { Problem } from './problem/problem';

/** The steps so far on one host: the last arrival, and the departures since. */
interface Traffic {
  arrival: number[];
  departures: number[];
}

/**
 * Makes every arrival find its host as the replay did, so that any order that respects `waitsFor`
 * is valid. Departures from a host run side by side, unless the cloud chooses cells.
 */
export function withWaits(problem: Problem, steps: Omit<Step, 'waitsFor'>[]): Step[] {
  const { state, filters, options } = problem;
  const hasOpaqueRule = filters.some((filter) => filter.kind === 'opaque');
  const trafficByHost = new Map<string, Traffic>();
  const lastInQueue = new Map<string, number>();

  function trafficOn(host: string): Traffic {
    const traffic = trafficByHost.get(host) ?? { arrival: [], departures: [] };
    trafficByHost.set(host, traffic);
    return traffic;
  }

  /** The steps of one queue run one after another. */
  function queuesOf({ vmId, from, to }: Omit<Step, 'waitsFor'>): string[] {
    if (hasOpaqueRule) return ['cluster'];
    const { group } = state.vm(vmId);
    const queues = [group === null ? `vm ${vmId}` : `group ${group}`];
    if (!options.cloudChoosesCells) return queues;
    return [...queues, `host ${to.host}`, ...(from ? [`host ${from.host}`] : [])];
  }

  return steps.map((step, index) => {
    const destination = trafficOn(step.to.host);
    const waits = [...destination.arrival, ...destination.departures];
    trafficByHost.set(step.to.host, { arrival: [index], departures: [] });
    if (step.from) {
      const source = trafficOn(step.from.host);
      waits.push(...source.arrival);
      source.departures.push(index);
    }
    for (const queue of queuesOf(step)) {
      const last = lastInQueue.get(queue);
      if (last !== undefined) waits.push(last);
      lastInQueue.set(queue, index);
    }
    return { ...step, waitsFor: [...new Set(waits)].sort((a, b) => a - b) };
  });
}
