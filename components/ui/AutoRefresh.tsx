'use client';

import { useEffect, useState } from 'react';
import { useRefreshFor } from './use-refresh-for';

/** Asks the server for the page again and again, for as long as this is on it. */
export function AutoRefresh({ everyMs }: { everyMs: number }) {
  const [lastTick, setLastTick] = useState<string>();
  useRefreshFor(lastTick);
  useEffect(() => {
    const timer = setInterval(() => setLastTick(String(Date.now())), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return null;
}
