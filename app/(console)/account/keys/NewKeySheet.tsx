'use client';

import { useRouter } from 'next/navigation';
import { useState } from 'react';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { NumberField, SelectField, TextField } from '@/components/ui/fields';
import { SecretOnce } from '@/components/ui/SecretOnce';
import { SidePanel } from '@/components/ui/Sheet';
import { KEY_ROLE_LABELS, type KeyRole, LONGEST_KEY_DAYS } from '@/lib/model/api-key';
import { createKeyAction } from './actions';

export function NewKeySheet({ roles, closeHref }: { roles: KeyRole[]; closeHref: string }) {
  const router = useRouter();
  const [secret, setSecret] = useState<string>();
  const close = () => router.push(closeHref, { scroll: false });

  async function create(form: FormData) {
    const result = await createKeyAction(form);
    setSecret(result.secret);
    return result.failure;
  }

  return (
    <SidePanel title="New API key" onClose={close}>
      {secret ? (
        <SecretOnce secret={secret} onDone={close}>
          Copy the key now. It is not stored, so it cannot be shown again.
        </SecretOnce>
      ) : (
        <ActionForm action={create} footer={<Submit>Create key</Submit>}>
          <TextField
            name="name"
            label="Name"
            required
            maxLength={64}
            hint="What will use it. The audit log shows this beside your address."
          />
          <SelectField
            name="role"
            label="Role"
            options={roles.map((value) => ({ value, label: KEY_ROLE_LABELS[value] }))}
            hint="The key acts as you, and can never do more than you may."
          />
          <NumberField
            name="days"
            label="Days until it expires"
            required
            min={1}
            max={LONGEST_KEY_DAYS}
            defaultValue={90}
          />
        </ActionForm>
      )}
    </SidePanel>
  );
}
