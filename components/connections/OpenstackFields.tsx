'use client';

import { Checkbox, FieldGroup, FieldRow, SelectField, TextArea, TextField } from '../ui/fields';
import { ChoiceField } from './ChoiceField';
import { DatabaseFields } from './DatabaseFields';
import { AuthorityField, type PlatformFieldsProps } from './shared-fields';

const INTERFACES = ['public', 'internal', 'admin'];

export function OpenstackFields({ facts, hasSecret, choices }: PlatformFieldsProps) {
  return (
    <>
      <FieldGroup title="Credentials">
        <TextArea
          name="credentials"
          label="clouds.yaml or openrc"
          rows={hasSecret ? 3 : 8}
          autoComplete="off"
          hint={
            hasSecret
              ? 'Leave it empty to keep the stored credentials, which are never shown.'
              : 'Paste the whole file. It needs the admin role, by password or application credential, and is stored encrypted.'
          }
        />
        <FieldRow>
          <TextField name="cloud" label="Cloud" hint="Its name, if clouds.yaml lists several." />
          <TextField
            name="password"
            label="Password or secret"
            type="password"
            autoComplete="new-password"
            hint={hasSecret ? 'To change only this.' : 'If the file lacks it.'}
          />
        </FieldRow>
      </FieldGroup>
      <FieldGroup title="Reaching it">
        <FieldRow>
          <TextField
            name="region"
            label="Region"
            placeholder="As in the file"
            defaultValue={facts?.region ?? ''}
          />
          <SelectField
            name="interface"
            label="Interface"
            options={facts ? INTERFACES : [{ value: '', label: 'As in the file' }, ...INTERFACES]}
            defaultValue={facts?.interface}
          />
        </FieldRow>
        <AuthorityField facts={facts} />
      </FieldGroup>
      <DatabaseFields stored={facts?.database} />
      <FieldGroup title="For actions">
        <FieldRow>
          <ChoiceField
            name="image"
            label="Image for new VMs"
            none="None"
            choices={choices.images}
            defaultValue={facts?.image}
            hint="Its id, or test the connection for a list. Without one, no VM can be created."
          />
          <ChoiceField
            name="network"
            label="Network for new VMs"
            none="Nova chooses"
            choices={choices.networks}
            defaultValue={facts?.network}
            hint="Its id, or test the connection for a list."
          />
        </FieldRow>
        <TextField
          name="powerWebhook"
          label="Power webhook"
          placeholder={facts?.webhookOrigin ? `Stored, at ${facts.webhookOrigin}` : 'None'}
          hint="Nova cannot switch a host off or on. Headroom disables the host, and posts to this address."
        />
        {facts?.webhookOrigin && <Checkbox name="removeWebhook" label="Remove the webhook" />}
      </FieldGroup>
    </>
  );
}
