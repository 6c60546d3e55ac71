'use client';

import { useRouter } from 'next/navigation';
import { useState } from 'react';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { TextField } from '@/components/ui/fields';
import { SecretOnce } from '@/components/ui/SecretOnce';
import { SidePanel } from '@/components/ui/Sheet';
import { addDestinationAction } from './actions';

export function NewDestination({ closeHref }: { closeHref: string }) {
  const router = useRouter();
  const [secret, setSecret] = useState<string | null>(null);
  const close = () => router.push(closeHref, { scroll: false });

  async function add(form: FormData) {
    const result = await addDestinationAction(form);
    setSecret(result.secret);
    if (!result.failure && !result.secret) close();
    return result.failure;
  }

  return (
    <SidePanel title="Send alerts to an address" onClose={close}>
      {secret ? (
        <SecretOnce secret={secret} onDone={close}>
          Each request is signed with this secret, which cannot be shown again. Slack and Mattermost
          do not need it.
        </SecretOnce>
      ) : (
        <ActionForm action={add} footer={<Submit>Add</Submit>}>
          <TextField
            name="address"
            label="Address"
            required
            hint="A webhook's address, such as one from Slack or Mattermost, or a mail address. A webhook's is stored encrypted, and never shown again."
          />
          <TextField name="name" label="Name" hint="Optional. What the log calls it." />
        </ActionForm>
      )}
    </SidePanel>
  );
}
