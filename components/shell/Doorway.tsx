import type { ReactNode } from 'react';
import { Logo } from './Logo';

/** The frame of the pages that come before signing in. */
export function Doorway({
  title,
  text,
  children,
}: {
  title: string;
  text?: string;
  children: ReactNode;
}) {
  return (
    <main className="mx-auto w-[min(24rem,90vw)] space-y-6 py-[12vh]">
      <Logo />
      <div className="space-y-1">
        <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
        {text && <p className="text-muted">{text}</p>}
      </div>
      {children}
    </main>
  );
}
