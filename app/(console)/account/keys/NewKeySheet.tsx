'use client';

import { useRouter } from 'next/navigation';
import { useState } from 'react';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { Button } from '@/components/ui/Button';
import { NumberField, SelectField, TextField } from '@/components/ui/fields';
import { CodeBlock } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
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
        <Secret secret={secret} onDone={close} />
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

function Secret({ secret, onDone }: { secret: string; onDone(): void }) {
  const [copied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(secret).then(() => setCopied(true));
  return (
    <div className="space-y-4">
      <Notice tone="warn">Copy the key now. It is not stored, so it cannot be shown again.</Notice>
      <div className="select-all">
        <CodeBlock>{secret}</CodeBlock>
      </div>
      <div className="flex gap-2">
        {/* Browsers lend the clipboard only to HTTPS and loopback pages. */}
        {isSecureContext && (
          <Button tone="primary" onClick={copy}>
            {copied ? 'Copied' : 'Copy'}
          </Button>
        )}
        <Button onClick={onDone}>Done</Button>
      </div>
    </div>
  );
}
