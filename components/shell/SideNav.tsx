import { ChevronRight } from 'lucide-react';
import Link from 'next/link';
import { usePathname } from 'next/navigation';
import { cn } from '../ui/cn';
import { currentLink, type NavGroup, type NavLink } from './navigation';

export function SideNav({ groups, onNavigate }: { groups: NavGroup[]; onNavigate(): void }) {
  const current = currentLink(groups, usePathname());

  const item = (link: NavLink, isClosed = false) => (
    <Link
      key={link.href}
      href={link.href}
      prefetch={false}
      onClick={onNavigate}
      aria-current={link === current ? 'page' : undefined}
      className={cn(
        'flex items-center justify-between rounded-md px-2 py-1 lg:min-h-6 lg:py-0.5',
        link === current ? 'bg-accent-soft font-medium text-accent' : 'hover:bg-sunken',
      )}
    >
      {link.label}
      {isClosed && <ChevronRight aria-hidden className="size-3.5 text-muted max-lg:hidden" />}
    </Link>
  );

  function section(link: NavLink) {
    if (!link.more) return item(link);
    const isOpen = [link, ...link.more].some((each) => each === current);
    return (
      <div key={link.href}>
        {item(link, !isOpen)}
        {/* On a phone each choice closes the menu, so all are shown at once. */}
        <div className={cn('my-0.5 ml-2 border-l pl-2', !isOpen && 'lg:hidden')}>
          {link.more.map((each) => item(each))}
        </div>
      </div>
    );
  }

  return (
    <nav aria-label="Main" className="space-y-3">
      {groups.map(({ title, links }) => (
        <div key={title}>
          <div className="eyebrow px-2 pb-1">{title}</div>
          {links.map(section)}
        </div>
      ))}
    </nav>
  );
}
