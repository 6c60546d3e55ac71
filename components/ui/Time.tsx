'use client';

import { useEffect, useState } from 'react';

const relative = new Intl.RelativeTimeFormat('en');
const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

function ago(elapsedMs: number): string {
  const [unit, size] = UNITS.find(([, length]) => elapsedMs >= length) ?? [];
  return unit && size ? relative.format(-Math.floor(elapsedMs / size), unit) : 'just now';
}

/** How long ago, kept current, with the exact time on hover. */
export function Time({ at }: { at: Date | string }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);
  const time = new Date(at);
  return (
    <time
      dateTime={time.toISOString()}
      title={time.toUTCString()}
      className="whitespace-nowrap"
      suppressHydrationWarning
    >
      {ago(now - time.getTime())}
    </time>
  );
}
