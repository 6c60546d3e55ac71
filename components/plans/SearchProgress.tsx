'use client';

import { useQuery } from '@tanstack/react-query';
import { formatNumber } from '@/lib/model/words';
import type { PlanProgress } from '@/lib/planner/plan';
import { Facts } from '../ui/layout';
import { fetchJson } from '../ui/polling';
import { useRefreshFor } from '../ui/use-refresh-for';

/** The answer is one row, so it can be asked for far more often than the page. */
const POLL_MS = 200;

interface SearchNews {
  hasEnded: boolean;
  progress: PlanProgress | null;
}

/** Follows a search, and has the page show its plan as soon as there is one. */
export function SearchProgress({ url, measure }: { url: string; measure: string }) {
  const { data } = useQuery({
    queryKey: [url],
    queryFn: () => fetchJson<SearchNews>(url),
    refetchInterval: POLL_MS,
  });
  useRefreshFor(data?.hasEnded ? url : undefined);
  const { value = null, bound = null } = data?.progress ?? {};
  if (value === null) return <p className="text-muted">Looking for a first plan…</p>;
  return (
    <Facts
      items={{
        [`${measure}, best so far`]: formatNumber(value),
        'Best that any plan could reach': bound !== null && formatNumber(bound),
      }}
    />
  );
}
