'use client';

import { startTransition, useEffect, useMemo, useRef, useState } from 'react';
import type { FleetGroup, FleetHost } from '@/lib/capacity/fleet';
import { sum } from '@/lib/model/collections';

/** Enough to fill a large screen. Ten thousand at once would take the browser seconds. */
export const TILES_AT_A_TIME = 1200;

/** The first tiles of a fleet, and more whenever the element with the ref `end` comes near. */
export function useDrawnGroups(groups: FleetGroup[]) {
  const [most, setMost] = useState(TILES_AT_A_TIME);
  const end = useRef<HTMLParagraphElement>(null);
  const drawn = useMemo(() => firstTiles(groups, most), [groups, most]);
  const undrawn = Math.max(0, sum(groups, ({ hosts }) => hosts.length) - most);

  useEffect(() => {
    if (undrawn === 0 || !end.current) return;
    const observer = new IntersectionObserver(
      (entries) => {
        if (entries.some(({ isIntersecting }) => isIntersecting))
          startTransition(() => setMost(most + TILES_AT_A_TIME));
      },
      { rootMargin: '50%' },
    );
    observer.observe(end.current);
    return () => observer.disconnect();
  }, [most, undrawn]);

  return { drawn, undrawn, end };
}

function firstTiles(groups: FleetGroup[], most: number) {
  const drawn: { group: FleetGroup; hosts: FleetHost[] }[] = [];
  let left = most;
  for (const group of groups) {
    if (left <= 0) break;
    // A whole group keeps its list, and so is not rendered again.
    const hosts = group.hosts.length <= left ? group.hosts : group.hosts.slice(0, left);
    drawn.push({ group, hosts });
    left -= hosts.length;
  }
  return drawn;
}
