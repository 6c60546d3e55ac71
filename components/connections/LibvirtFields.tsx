'use client';

import { Checkbox, FieldGroup, FieldRow, NumberField, TextArea, TextField } from '../ui/fields';
import type { PlatformFieldsProps } from './shared-fields';

export function LibvirtFields({
  facts,
  hasSecret,
  choices: { hostKeys = [] },
}: PlatformFieldsProps) {
  const lines = hostKeys.map(({ name, fingerprint }) => `${name} ${fingerprint}`);
  return (
    <>
      <FieldGroup title="The hosts">
        <TextArea
          name="hosts"
          label="Hosts"
          rows={4}
          required
          placeholder={'kvm-01\nkvm-02 192.0.2.2:22'}
          defaultValue={facts?.hosts}
          hint="One on each line: its name, then if need be its ssh address, and the address at which the other hosts reach it."
        />
        <FieldRow>
          <TextField name="username" label="User" required defaultValue={facts?.login ?? 'root'} />
          <TextField
            name="password"
            label="Passphrase of the key"
            type="password"
            autoComplete="new-password"
            hint="If it has one."
          />
        </FieldRow>
        <TextArea
          name="privateKey"
          label="Private ssh key"
          rows={3}
          required={!hasSecret}
          hint={
            hasSecret
              ? 'Leave it empty to keep the stored one.'
              : 'It is stored encrypted, and never shown again.'
          }
        />
      </FieldGroup>
      {hostKeys.length > 0 && (
        <FieldGroup title="Host keys">
          <ul className="space-y-1 font-mono text-xs wrap-anywhere">
            {hostKeys.map(({ name, fingerprint, hasChanged }) => (
              <li key={name}>
                {name} {fingerprint}{' '}
                {hasChanged && (
                  <strong className="text-bad">This is not the key that it had.</strong>
                )}
              </li>
            ))}
          </ul>
          <Checkbox
            key={lines.join()}
            name="hostKeys"
            value={lines.join('\n')}
            label="These are the hosts' own keys"
            hint="On each host, ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key.pub prints its fingerprint. From then on Headroom accepts no other."
          />
        </FieldGroup>
      )}
      <FieldGroup title="Storage and stopping">
        <TextArea
          name="sharedStorage"
          label="Shared storage"
          rows={2}
          placeholder="/mnt/nfs/images"
          defaultValue={facts?.sharedStorage?.join('\n')}
          hint="The folders that are the same storage on every host, one on each line. Every other disk counts as local."
        />
        <NumberField
          name="forceStopSeconds"
          label="Seconds before a stop is forced"
          min={0}
          step={1}
          defaultValue={facts?.forceStopSeconds ?? undefined}
          hint="Empty never forces a guest off. A stop then fails if the guest has not shut down in 5 minutes."
        />
      </FieldGroup>
    </>
  );
}
