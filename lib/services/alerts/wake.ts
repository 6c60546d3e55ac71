import type { Transaction } from '@/lib/platform/database/client';
import { runtime } from '@/lib/platform/runtime';

/** For a change that may begin or end an alert. The schedule would find it within a minute. */
export function checkAlertsSoon(tx: Transaction, clusterId: string): Promise<void> {
  return runtime().jobs.enqueue(tx, 'check-alerts', { clusterId });
}
