'use client';

import { useQuery } from '@tanstack/react-query';
import { Command } from 'cmdk';
import { Search } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useEffect, useState } from 'react';
import type { SearchHit } from '@/lib/model/search-hit';
import { clusterPaths, withQuery } from '../paths';
import { Button } from '../ui/Button';
import { fetchJson } from '../ui/fetch-json';
import { everyLink, type NavGroup } from './navigation';

const KIND_LABELS = { host: 'Host', vm: 'VM', flavor: 'Flavor' };

function hrefOf({ kind, cluster, key }: SearchHit): string {
  const paths = clusterPaths(cluster);
  return kind === 'flavor' ? withQuery(paths.flavors, { edit: key }) : paths[kind](key);
}

export function CommandPalette({
  groups,
  findsObjects,
}: {
  groups: NavGroup[];
  findsObjects: boolean;
}) {
  const router = useRouter();
  const [open, setOpen] = useState(false);
  const [text, setText] = useState('');
  const [selected, setSelected] = useState('');
  const { data: hits = [], isFetching } = useQuery({
    queryKey: ['search', text],
    queryFn: () => fetchJson<SearchHit[]>(withQuery('/api/search', { q: text })),
    enabled: open && findsObjects && text.trim() !== '',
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

  const pages = everyLink(groups).filter(({ label }) =>
    label.toLowerCase().includes(text.trim().toLowerCase()),
  );
  const results = [
    ...pages.map(({ label, href }) => ({ label, href, kind: 'Page' })),
    ...hits.map((hit) => ({
      label: hit.name,
      href: hrefOf(hit),
      kind: `${KIND_LABELS[hit.kind]} in ${hit.cluster}`,
    })),
  ];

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
          placeholder={findsObjects ? 'Find a host, VM, flavor or page' : 'Find a page'}
          className="w-full border-b px-4 py-3 text-base outline-none placeholder:text-muted"
        />
        <Command.List className="max-h-80 overflow-y-auto p-1.5">
          <Command.Empty className="px-2.5 py-2 text-muted">
            {isFetching ? 'Looking…' : 'Nothing has that name.'}
          </Command.Empty>
          {results.map(({ label, href, kind }) => (
            <Command.Item
              key={href}
              value={href}
              onSelect={() => go(href)}
              className="flex cursor-pointer justify-between gap-4 rounded-md px-2.5 py-1.5 data-[selected=true]:bg-accent-soft"
            >
              <span className="truncate">{label}</span>
              <span className="shrink-0 text-xs text-muted">{kind}</span>
            </Command.Item>
          ))}
        </Command.List>
      </Command.Dialog>
    </>
  );
}
