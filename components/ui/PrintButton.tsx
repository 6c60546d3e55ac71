'use client';

import { Button } from './Button';

export function PrintButton() {
  return (
    <Button tone="primary" onClick={() => window.print()}>
      Print, or save as PDF
    </Button>
  );
}
