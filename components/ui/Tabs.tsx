import Link from 'next/link';
import { cn } from './cn';

/** Choices that live in the page's address. */
export function Tabs({
  label,
  tabs,
}: {
  label: string;
  tabs: { label: string; href: string; current: boolean }[];
}) {
  return (
    <nav aria-label={label} className="inline-flex flex-wrap gap-0.5 rounded-md bg-sunken p-0.5">
      {tabs.map((tab) => (
        <Link
          key={tab.href}
          href={tab.href}
          prefetch={false}
          scroll={false}
          aria-current={tab.current ? 'true' : undefined}
          className={cn(
            'rounded px-2.5 py-1 font-medium',
            tab.current ? 'bg-surface shadow-xs' : 'text-muted hover:text-ink',
          )}
        >
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}
