'use client';

import { type KeyboardEvent, useState } from 'react';

/**
 * Makes a wrapping grid of many items one tab stop, walked with the arrow keys.
 * Give each item `data-roving`, and a `tabIndex` of 0 only if its key is `current`.
 */
export function useRovingFocus(first: string | undefined) {
  const [visited, setVisited] = useState<string>();

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const items = [...event.currentTarget.querySelectorAll<HTMLElement>('[data-roving]')];
    const next = neighbour(items, event.target as HTMLElement, event.key);
    if (!next) return;
    event.preventDefault();
    next.focus();
    setVisited(next.dataset.roving);
  }

  return { current: visited ?? first, onKeyDown };
}

function neighbour(items: HTMLElement[], from: HTMLElement, key: string): HTMLElement | undefined {
  const index = items.indexOf(from);
  if (index < 0) return undefined;
  if (key === 'ArrowRight') return items[index + 1];
  if (key === 'ArrowLeft') return items[index - 1];
  if (key === 'Home') return items[0];
  if (key === 'End') return items.at(-1);
  if (key === 'ArrowDown') return nearest(items, from, 1);
  return key === 'ArrowUp' ? nearest(items, from, -1) : undefined;
}

function nearest(
  items: HTMLElement[],
  from: HTMLElement,
  direction: 1 | -1,
): HTMLElement | undefined {
  const origin = from.getBoundingClientRect();
  let best: { item: HTMLElement; distance: number } | undefined;
  for (const item of items) {
    const { top, left } = item.getBoundingClientRect();
    const ahead = direction * (top - origin.top);
    const distance = ahead + Math.abs(left - origin.left);
    if (ahead > 2 && (!best || distance < best.distance)) best = { item, distance };
  }
  return best?.item;
}
