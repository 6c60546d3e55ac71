import { useRouter } from 'next/navigation';
import { useEffect, useRef, useState, useTransition } from 'react';

/** In a busy cloud there is always news, and open tabs must not keep the server rendering. */
const REST_PER_REFRESH_TIME = 4;
const LONGEST_REST_MS = 5000;

/** Refreshes the page whenever `news` changes, one refresh at a time and with a rest after each. */
export function useRefreshFor(news: string | undefined): void {
  const router = useRouter();
  const [isRefreshing, startRefresh] = useTransition();
  const [shown, setShown] = useState<string>();
  const restsUntil = useRef(0);

  useEffect(() => {
    if (!isRefreshing) return;
    const began = Date.now();
    return () => {
      const restMs = Math.min(LONGEST_REST_MS, REST_PER_REFRESH_TIME * (Date.now() - began));
      restsUntil.current = Date.now() + restMs;
    };
  }, [isRefreshing]);

  useEffect(() => {
    if (!news || news === shown || isRefreshing) return;
    // A delay wraps round at 32 bits, so one far in the past would become one far in the future.
    const delayMs = Math.max(0, restsUntil.current - Date.now());
    const timer = setTimeout(() => {
      setShown(news);
      startRefresh(() => router.refresh());
    }, delayMs);
    return () => clearTimeout(timer);
  }, [news, shown, isRefreshing, router]);
}
