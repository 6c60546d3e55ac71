'use client';

import { Tooltip } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { Button, type ButtonLook } from './Button';

/** An action that cannot be taken now. It stays visible and focusable, and says why. */
export function Unavailable({
  reason,
  size,
  children,
}: { reason: string; children: ReactNode } & Pick<ButtonLook, 'size'>) {
  const [open, setOpen] = useState(false);
  return (
    <Tooltip.Provider delayDuration={100}>
      <Tooltip.Root open={open} onOpenChange={setOpen}>
        <Tooltip.Trigger asChild>
          <Button
            size={size}
            aria-disabled
            aria-description={reason}
            onClick={(event) => {
              // A tap must show the reason too: touch screens have no hover.
              event.preventDefault();
              setOpen(true);
            }}
          >
            {children}
          </Button>
        </Tooltip.Trigger>
        <Tooltip.Portal>
          <Tooltip.Content
            sideOffset={4}
            className="z-50 max-w-72 rounded-md bg-ink px-2 py-1 text-xs text-page"
          >
            {reason}
          </Tooltip.Content>
        </Tooltip.Portal>
      </Tooltip.Root>
    </Tooltip.Provider>
  );
}
