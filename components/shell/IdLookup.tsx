'use client';

import { useQuery } from '@tanstack/react-query';
import { usePathname, useRouter } from 'next/navigation';
import { useEffect } from 'react';
import { cloudIdIn } from '@/lib/model/cloud-history';
import type { SearchResult } from '@/lib/model/search-hit';
import { withQuery } from '../paths';
import { fetchJson } from '../ui/polling';
import { describeNoHit, destinationOf } from './search-links';

/** Opens the VM whose id, or whose request's id, has just been typed into a list's search. */
export function IdLookup({ text }: { text: string }) {
  const router = useRouter();
  const pathname = usePathname();
  const id = cloudIdIn(text);
  const { data: found, isError } = useQuery({
    queryKey: ['search', id],
    queryFn: () => fetchJson<SearchResult>(withQuery('/api/search', { q: id })),
    enabled: id !== null,
    retry: false,
  });
  const destination = found && destinationOf(found, text);
  useEffect(() => {
    // A tenant's VM has no page of its own, and is found in the list that is being searched.
    if (destination && !destination.startsWith(`${pathname}?q=`)) router.push(destination);
  }, [destination, pathname, router]);

  if (id === null || found?.hits.length) return null;
  const waiting = isError ? 'That id could not be looked up.' : 'Looking that id up…';
  return (
    <p role="status" className="pt-1 text-xs text-muted">
      {found ? describeNoHit(found, text) : waiting}
    </p>
  );
}
