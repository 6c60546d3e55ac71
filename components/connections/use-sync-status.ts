'use client';

import { useQuery } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { useEffect } from 'react';
import type { SyncStatus } from '@/lib/model/connection-view';
import { clusterPaths } from '../paths';
import { fetchJson } from '../ui/fetch-json';
import { ACTION_DONE_EVENT } from '../ui/use-action';

const BUSY_POLL_MS = 700;
const IDLE_POLL_MS = 10_000;

/** Keeps `rendered` current, and refreshes the page when a sync has ended. */
export function useSyncStatus(cluster: string, rendered: SyncStatus): SyncStatus {
  const router = useRouter();
  const { data, refetch } = useQuery({
    // Each new rendering is fresher than what was fetched for the one before.
    queryKey: ['sync', cluster, rendered],
    queryFn: () => fetchJson<SyncStatus | null>(clusterPaths(cluster).syncStatus),
    initialData: rendered,
    gcTime: 0,
    refetchInterval: ({ state }) => (state.data?.progress ? BUSY_POLL_MS : IDLE_POLL_MS),
  });

  const hasNews = data?.syncedAt !== rendered.syncedAt || data?.error !== rendered.error;
  useEffect(() => {
    if (hasNews) router.refresh();
  }, [hasNews, router]);
  useEffect(() => {
    const look = () => void refetch();
    window.addEventListener(ACTION_DONE_EVENT, look);
    return () => window.removeEventListener(ACTION_DONE_EVENT, look);
  }, [refetch]);
  return data ?? rendered;
}
