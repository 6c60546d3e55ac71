'use client';

import { useQuery } from '@tanstack/react-query';
import { Command } from 'cmdk';
import { Search } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useEffect, useState } from 'react';
import type { SearchResult } from '@/lib/model/search-hit';
import { withQuery } from '../paths';
import { Button } from '../ui/Button';
import { fetchJson } from '../ui/polling';
import { everyLink, type NavGroup } from './navigation';
import { describeNoHit, destinationOf, linksOf } from './search-links';

export function CommandPalette({
  groups,
  seesClusters,
}: {
  groups: NavGroup[];
  seesClusters: boolean;
}) {
  const router = useRouter();
  const [open, setOpen] = useState(false);
  const [text, setText] = useState('');
  const [selected, setSelected] = useState('');
  const {
    data: found,
    isFetching,
    isError,
  } = useQuery({
    queryKey: ['search', text],
    queryFn: () => fetchJson<SearchResult>(withQuery('/api/search', { q: text })),
    enabled: open && text.trim() !== '',
    retry: false,
    // Otherwise a browser that is offline would not ask, and so not fail.
    networkMode: 'always',
  });

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (event.key !== 'k' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setOpen((wasOpen) => !wasOpen);
    }
    document.addEventListener('keydown', onKeyDown);
    return () => document.removeEventListener('keydown', onKeyDown);
  }, []);

  const destination = found && destinationOf(found, text);
  useEffect(() => {
    if (!destination) return;
    setOpen(false);
    setText('');
    router.push(destination);
  }, [destination, router]);

  const pages = everyLink(groups).filter(({ label }) =>
    label.toLowerCase().includes(text.trim().toLowerCase()),
  );
  const results = [
    ...pages.map(({ label, href }) => ({ label, href, note: 'Page' })),
    ...(found ? linksOf(found, text.trim()) : []),
  ];

  function status(): string | null {
    if (isError && !isFetching) return 'The search failed, so only pages are listed. Try again.';
    if (results.length > 0) return null;
    return isFetching || !found ? 'Looking…' : describeNoHit(found, text);
  }

  function go(href: string): void {
    setOpen(false);
    setText('');
    router.push(href);
  }

  return (
    <>
      <Button
        className="flex-1 justify-start border-line px-2 font-normal text-muted lg:flex-none"
        onClick={() => setOpen(true)}
      >
        <Search aria-hidden className="size-3.5" /> Find{' '}
        <kbd className="ml-auto font-mono text-xs">Ctrl K</kbd>
      </Button>
      <Command.Dialog
        open={open}
        onOpenChange={setOpen}
        label="Find"
        shouldFilter={false}
        value={(results.find(({ href }) => href === selected) ?? results[0])?.href ?? ''}
        onValueChange={setSelected}
        overlayClassName="fixed inset-0 z-50 bg-black/45"
        contentClassName="fixed top-[15vh] left-1/2 z-50 w-[min(34rem,92vw)] -translate-x-1/2 overflow-hidden rounded-lg border bg-surface shadow-xl"
      >
        <Command.Input
          value={text}
          onValueChange={setText}
          placeholder={
            seesClusters ? 'Find anything by its name or id' : 'Find a project, VM or page'
          }
          className="w-full border-b px-4 py-3 text-base outline-none placeholder:text-muted"
        />
        <p role="status" className="px-4 py-3 text-muted empty:hidden">
          {status()}
        </p>
        <Command.List className={results.length > 0 ? 'max-h-80 overflow-y-auto p-1.5' : undefined}>
          {results.map(({ label, href, note }) => (
            <Command.Item
              key={href}
              value={href}
              onSelect={() => go(href)}
              className="flex cursor-pointer justify-between gap-4 rounded-md px-2.5 py-1.5 data-[selected=true]:bg-accent-soft"
            >
              <span className="truncate">{label}</span>
              <span className="shrink-0 text-xs text-muted">{note}</span>
            </Command.Item>
          ))}
        </Command.List>
      </Command.Dialog>
    </>
  );
}
