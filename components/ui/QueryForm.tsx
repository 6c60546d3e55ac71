'use client';

import { usePathname, useRouter, useSearchParams } from 'next/navigation';
import { type ReactNode, useEffect, useRef, useState, useTransition } from 'react';
import { IdLookup } from '../shell/IdLookup';
import { useHydrated } from './use-action';

const TYPING_PAUSE_MS = 200;

/** Keeps its fields in the page's address as they change, so that the server answers anew. */
export function QueryForm({ className, children }: { className?: string; children: ReactNode }) {
  const router = useRouter();
  const pathname = usePathname();
  const current = useSearchParams();
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const [pending, startTransition] = useTransition();
  const hydrated = useHydrated();
  const [searched, setSearched] = useState('');
  useEffect(() => () => clearTimeout(timer.current), []);

  // When a link or the Back button changes the address, the fields must be filled afresh.
  const address = current.toString();
  const sent = useRef(new Set([address]));
  const [refills, setRefills] = useState(0);
  useEffect(() => {
    if (!sent.current.delete(address)) setRefills((times) => times + 1);
  }, [address]);

  function navigate(form: HTMLFormElement): void {
    clearTimeout(timer.current);
    timer.current = undefined;
    const query = new URLSearchParams(current);
    query.delete('page');
    for (const [name, value] of new FormData(form)) {
      if (value === '') query.delete(name);
      else query.set(name, String(value));
    }
    sent.current.add(query.toString());
    startTransition(() => router.replace(`${pathname}?${query}`, { scroll: false }));
    // Only now, since the latest navigation wins, and an id leads to another page.
    setSearched(form.querySelector<HTMLInputElement>('[type=search]')?.value ?? '');
  }

  function navigateAfterPause(form: HTMLFormElement): void {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => navigate(form), TYPING_PAUSE_MS);
  }

  return (
    <form
      aria-busy={pending}
      onChange={({ currentTarget, target }) => {
        if (target instanceof HTMLSelectElement) navigate(currentTarget);
        else navigateAfterPause(currentTarget);
      }}
      // The latest navigation wins, so one left waiting would cancel a click on a link.
      onBlur={({ currentTarget }) => {
        if (timer.current) navigate(currentTarget);
      }}
      onSubmit={(event) => {
        event.preventDefault();
        navigate(event.currentTarget);
      }}
    >
      <fieldset key={refills} disabled={!hydrated} className={className}>
        {children}
      </fieldset>
      {searched !== '' && <IdLookup text={searched} />}
    </form>
  );
}
