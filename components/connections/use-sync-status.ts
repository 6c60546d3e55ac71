'use client';

import { useQuery } from '@tanstack/react-query';
import type { SyncStatus } from '@/lib/model/connection-view';
import { clusterPaths } from '../paths';
import { fetchJson } from '../ui/fetch-json';
import { BACKGROUND_POLL_MS, WATCHING_POLL_MS } from '../ui/polling';
import { useAfterAnyAction } from '../ui/use-action';
import { useRefreshFor } from '../ui/use-refresh-for';

/** Keeps `rendered` current, and refreshes the page when a sync has ended. */
export function useSyncStatus(cluster: string, rendered: SyncStatus): SyncStatus {
  const { data, refetch } = useQuery({
    // Each new rendering is fresher than what was fetched for the one before.
    queryKey: ['sync', cluster, rendered],
    queryFn: () => fetchJson<SyncStatus | null>(clusterPaths(cluster).syncStatus),
    initialData: rendered,
    gcTime: 0,
    refetchInterval: ({ state }) => (state.data?.progress ? WATCHING_POLL_MS : BACKGROUND_POLL_MS),
  });

  const hasNews = data?.syncedAt !== rendered.syncedAt || data?.error !== rendered.error;
  useRefreshFor(hasNews ? JSON.stringify([data?.syncedAt, data?.error]) : undefined);
  useAfterAnyAction(refetch);
  return data ?? rendered;
}
