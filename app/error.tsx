'use client';

import { Doorway } from '@/components/shell/Doorway';
import { Button } from '@/components/ui/Button';

export default function ErrorPage({ error }: { error: Error & { digest?: string } }) {
  const reference = error.digest ? ` The server's log has the cause, under ${error.digest}.` : '';
  return (
    <Doorway title="This page could not be shown" text={`Nothing was changed.${reference}`}>
      <Button onClick={() => location.reload()}>Try again</Button>
    </Doorway>
  );
}
