import { randomUUID } from 'node:crypto';
import type { SyncProgress } from '@/lib/model/connection-view';
import type { Transaction } from '@/lib/platform/database/client';
import { type Connection, Prisma, type SyncKind } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';

const LEASE_MS = 60_000;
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
    const { db } = runtime();
    const { wanted } = (await db.connection.findUnique({ where: { clusterId } })) ?? {};
    if (!wanted) return null;
    const now = new Date();
    const [taken] = await db.connection.updateManyAndReturn({
      where: { clusterId, wanted, OR: [{ leaseUntil: null }, { leaseUntil: { lt: now } }] },
      data: { wanted: null, syncId: randomUUID(), leaseUntil: leaseEnd(), triedAt: now },
    });
    return taken ? new Lease(taken, wanted) : null;
  }

  /** Records how the sync ended, and tells whether the lease was still held. */
  async end(tx: Transaction, outcome: Prisma.ConnectionUpdateManyMutationInput): Promise<boolean> {
    clearInterval(this.timer);
    const [row] = await tx.connection.updateManyAndReturn({
      where: this.fence,
      data: { ...outcome, syncId: null, leaseUntil: null, progress: Prisma.DbNull },
    });
    // The job of a request that came meanwhile found the lease taken, and did nothing.
    if (row?.wanted)
      await this.runtime.jobs.enqueue(tx, 'sync-cluster', { clusterId: row.clusterId });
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
