'use client';

import type { OperationView } from '@/lib/model/operation';
import { useHydrated } from '../ui/use-action';
import { OperationStatus } from './OperationStatus';
import { isRunning, useTasks } from './use-tasks';

/** An operation's status, with its progress kept current between refreshes of the page. */
export function LiveStatus({ operation }: { operation: OperationView }) {
  const { data: tasks } = useTasks(() => isRunning(operation));
  const live = tasks?.find((task) => task.id === operation.id);
  // The drawer may have fetched the tasks before this part of the page has hydrated.
  const hydrated = useHydrated();
  const isFresher = hydrated && live && isRunning(live) && isRunning(operation);
  return <OperationStatus operation={isFresher ? live : operation} />;
}
