import { randomUUID } from 'node:crypto';
import type { SyncProgress } from '@/lib/model/connection-view';
import type { Transaction } from '@/lib/platform/database/client';
import { type Connection, Prisma, type SyncKind } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { checkAlertsSoon } from '../alerts/wake';
import { wakePlans } from '../plans/wake';

const LEASE_MS = 30_000;
const RENEW_MS = 1000;

/** The right to sync one cluster. Every write names `syncId`, so a sync that lost it writes nothing. */
export class Lease {
  /** Stored with each renewal. */
  progress: SyncProgress = { stage: 'Signing in', done: 0, total: null };
  private isRenewing = false;
  private readonly timer = setInterval(() => this.renew(), RENEW_MS).unref();
  private readonly runtime = runtime();

  private constructor(
    /** As it was when the lease was taken. */
    readonly connection: Connection,
    readonly kind: SyncKind,
  ) {}

  /** Null when no sync is wanted, or another is running. */
  static async take(clusterId: string): Promise<Lease | null> {
    const { db, jobs } = runtime();
    const seen = await db.connection.findUnique({ where: { clusterId } });
    if (!seen || !(seen.wanted || seen.syncId)) return null;
    const { wanted, syncId, leaseUntil } = seen;
    const now = new Date();
    const [taken] = await db.connection.updateManyAndReturn({
      where: { clusterId, wanted, syncId, OR: [{ leaseUntil: null }, { leaseUntil: { lt: now } }] },
      data: { wanted: null, syncId: randomUUID(), leaseUntil: leaseEnd(), triedAt: now },
    });
    // The holder may have died, so look again when its lease has run out.
    const heldMs = Math.max(0, (leaseUntil?.getTime() ?? 0) - now.getTime());
    if (!taken) await jobs.enqueue(db, 'sync-cluster', { clusterId }, heldMs);
    // What a sync that died was asked for is not recorded, and a full read covers it.
    const kind = wanted === 'trusting' || (wanted && !syncId) ? wanted : 'full';
    return taken ? new Lease(taken, kind) : null;
  }

  /** Lets the lease run out, unless it has been ended. */
  stopRenewing(): void {
    clearInterval(this.timer);
  }

  /** Records how the sync ended, and tells whether the lease was still held. */
  async end(tx: Transaction, outcome: Prisma.ConnectionUpdateManyMutationInput): Promise<boolean> {
    this.stopRenewing();
    const [row] = await tx.connection.updateManyAndReturn({
      where: this.fence,
      data: { ...outcome, syncId: null, leaseUntil: null, progress: Prisma.DbNull },
    });
    // The job of a request that came meanwhile found the lease taken, and did nothing.
    if (row?.wanted)
      await this.runtime.jobs.enqueue(tx, 'sync-cluster', { clusterId: row.clusterId });
    if (row) await wakePlans(tx, row.clusterId);
    if (row) await checkAlertsSoon(tx, row.clusterId);
    return row !== undefined;
  }

  private get fence(): Prisma.ConnectionWhereInput {
    return { clusterId: this.connection.clusterId, syncId: this.connection.syncId };
  }

  private async renew(): Promise<void> {
    if (this.isRenewing) return;
    this.isRenewing = true;
    const { db, log } = this.runtime;
    const data = { leaseUntil: leaseEnd(), progress: { ...this.progress } };
    await db.connection
      .updateMany({ where: this.fence, data })
      .catch((error) => log.warn(error, 'The lease of a sync was not renewed'));
    this.isRenewing = false;
  }
}

function leaseEnd(): Date {
  return new Date(Date.now() + LEASE_MS);
}
