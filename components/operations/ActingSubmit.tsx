'use client';

import { type ComponentProps, createContext, type ReactNode, useContext } from 'react';
import { Submit } from '../ui/ActionForm';
import { Unavailable } from '../ui/Unavailable';

const WhyNoActions = createContext<string | null>(null);

/** Tells the buttons inside it why the cluster's cloud may not be changed, if it may not. */
export function ActionsGate({ reason, children }: { reason: string | null; children: ReactNode }) {
  return <WhyNoActions value={reason}>{children}</WhyNoActions>;
}

/** A form's button that changes the cloud, and so is unavailable on a read-only connection. */
export function ActingSubmit(props: ComponentProps<typeof Submit>) {
  const reason = useContext(WhyNoActions);
  if (!reason) return <Submit {...props} />;
  return (
    <Unavailable reason={reason} size={props.size}>
      {props.children}
    </Unavailable>
  );
}
