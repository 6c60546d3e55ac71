import type { ClusterSettings } from '@/lib/model/cluster';
import type { Database } from '@/lib/platform/database/client';
import type { Command, Driver, Observation } from '../driver';

/** What any command takes, before a migration's copy. */
const BASE_MS = 600;

/** A cloud that lives in our database. Commands take time, and fail on the hosts set to fail. */
export function simulatedDriver(
  db: Database,
  simulation: ClusterSettings['simulation'],
  isDown: (host: string) => boolean = () => false,
): Driver {
  /** The first record of an operation stands: a later one is dropped. */
  async function record(operationId: string, outcome: string, durationMs: number): Promise<void> {
    const startedAt = new Date();
    const endsAt = new Date(startedAt.getTime() + durationMs);
    await db.simulatedTask.createMany({
      data: { operationId, outcome, startedAt, endsAt },
      skipDuplicates: true,
    });
  }

  return {
    async send({ operationId, kind, vm }) {
      const copyMs =
        kind === 'migrate' ? (1000 * vm.flavor.memoryMiB) / simulation.copyMiBPerSecond : 0;
      const isArrival = kind !== 'confirm' && kind !== 'revert' && kind !== 'repin';
      const fails =
        isArrival && vm.claim !== null && simulation.failingHosts.includes(vm.claim.host);
      await record(operationId, fails ? 'failed' : 'succeeded', BASE_MS + copyMs);
      return null;
    },

    async observe(command) {
      // Marking a missing command as lost keeps a paused sender from delivering it afterwards.
      await record(command.operationId, 'lost', 0);
      const task = await db.simulatedTask.findUniqueOrThrow({
        where: { operationId: command.operationId },
      });
      const elapsedMs = Date.now() - task.startedAt.getTime();
      const durationMs = task.endsAt.getTime() - task.startedAt.getTime();
      if (durationMs > 0 && elapsedMs < durationMs)
        return { state: 'running', progress: elapsedMs / durationMs };
      const lost = task.outcome === 'succeeded' && hostsNeededBy(command).find(isDown);
      return lost
        ? { state: 'failed', error: `${lost} went down meanwhile.` }
        : endOf(task.outcome, command);
    },

    async abort({ operationId }) {
      const now = new Date();
      await db.simulatedTask.updateMany({
        where: { operationId, endsAt: { gt: now } },
        data: { outcome: 'cancelled', endsAt: now },
      });
    },

    setHostStatus: async (_host, status) => status,
    answersSince: async () => true,
  };
}

function hostsNeededBy({ kind, vm }: Command): string[] {
  if (kind === 'migrate' || kind === 'resize')
    return [vm.placement, vm.claim].flatMap((room) => room?.host ?? []);
  return kind === 'evacuate' && vm.claim ? [vm.claim.host] : [];
}

function endOf(outcome: string, { vm }: Command): Observation {
  if (outcome === 'succeeded' || outcome === 'cancelled') return { state: outcome };
  if (outcome === 'lost') return { state: 'failed', error: 'The command never reached the cloud.' };
  return { state: 'failed', error: `Simulated failure: ${vm.claim?.host} is set to fail.` };
}
