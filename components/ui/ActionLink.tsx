'use client';

import type { ComponentProps } from 'react';
import { ButtonLink } from './Button';
import { type Gated, useGate } from './Gate';
import { Unavailable } from './Unavailable';

/** Leads to a form, and is unavailable to a role that could not send it. */
export function ActionLink({
  needs,
  ...link
}: ComponentProps<typeof ButtonLink> & Pick<Gated, 'needs'>) {
  const reason = useGate({ needs });
  if (!reason) return <ButtonLink {...link} />;
  return (
    <Unavailable reason={reason} size={link.size}>
      {link.children}
    </Unavailable>
  );
}
