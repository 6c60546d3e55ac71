'use client';

import { type ReactNode, useState } from 'react';
import { Button } from './Button';

export function CopyButton({ text, children }: { text: string; children: ReactNode }) {
  const [outcome, setOutcome] = useState('');
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome('Copied.');
    } catch {
      // Browsers give the clipboard only to pages on https or localhost.
      setOutcome('The browser refuses. Select the text, and copy it.');
    }
  }
  return (
    <span className="inline-flex items-center gap-2">
      <Button size="small" onClick={copy}>
        {children}
      </Button>
      <span aria-live="polite" className="text-xs text-muted empty:hidden">
        {outcome}
      </span>
    </span>
  );
}
