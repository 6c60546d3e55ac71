'use client';

import { X } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { Dialog } from 'radix-ui';
import { type ReactNode, useRef } from 'react';
import { Button } from './Button';

export function SidePanel({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose(): void;
  children: ReactNode;
}) {
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-40 bg-black/35" />
        <Dialog.Content
          aria-describedby={undefined}
          className="fixed inset-y-0 right-0 z-40 w-[min(34rem,100vw)] overflow-y-auto border-l bg-surface p-5 shadow-xl"
        >
          <Dialog.Title className="mb-4 pr-10 text-lg font-semibold wrap-anywhere">
            {title}
          </Dialog.Title>
          {children}
          <Dialog.Close asChild>
            <Button tone="quiet" aria-label="Close" className="absolute top-4 right-4 px-2">
              <X aria-hidden className="size-4" />
            </Button>
          </Dialog.Close>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

/** A side panel that is open because of the page's address, and closes by leaving it. */
export function Sheet({
  title,
  closeHref,
  children,
}: {
  title: string;
  closeHref: string;
  children: ReactNode;
}) {
  const router = useRouter();
  const edited = useRef(false);

  function close(): void {
    if (edited.current && !confirm('Close this form, and lose what you changed in it?')) return;
    router.push(closeHref, { scroll: false });
  }

  return (
    <SidePanel title={title} onClose={close}>
      <div
        onChange={() => {
          edited.current = true;
        }}
      >
        {children}
      </div>
    </SidePanel>
  );
}
