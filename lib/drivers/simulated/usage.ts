import type { UsageSample } from '@/lib/model/cluster';
import { sum } from '@/lib/model/collections';
import { seededRandom } from '@/lib/model/random';
import type { HostState } from '@/lib/scheduler/state/host-state';

const CYCLE_MS = 3_600_000;

/** Invents a sample: each running VM has its own busyness, which swings over an hour. */
export function simulateUsage(host: HostState, at: Date): UsageSample {
  const running = [...host.holdings.values()]
    .filter(({ vm, isClaim }) => vm.state === 'running' && !isClaim)
    .map(({ vm }) => vm);
  const busyCpus = sum(running, (vm) => vm.flavor.vcpus * busyness(vm.id, at));
  const cpus = host.total.dedicatedCpus + host.total.sharedVcpus;
  const usedMiB = sum(running, (vm) => vm.flavor.memoryMiB * (0.5 + busyness(vm.id, at) / 2));
  return {
    host: host.name,
    at: at.toISOString(),
    cpuPercent: Math.min(100, Math.round((100 * busyCpus) / cpus)),
    memoryUsedMiB: Math.min(host.total.memoryMiB, Math.round(usedMiB)),
    simulated: true,
  };
}

function busyness(vmId: string, at: Date): number {
  let seed = 0;
  for (const character of vmId) seed = Math.imul(seed, 31) + character.charCodeAt(0);
  const random = seededRandom(seed);
  const usual = 0.1 + 0.7 * random.next();
  return usual * (1 + 0.25 * Math.sin(2 * Math.PI * (at.getTime() / CYCLE_MS + random.next())));
}
