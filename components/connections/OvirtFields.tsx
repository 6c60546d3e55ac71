'use client';

import { FieldGroup, FieldRow, TextField } from '../ui/fields';
import { ChoiceField } from './ChoiceField';
import { AuthorityField, type PlatformFieldsProps } from './shared-fields';

export function OvirtFields({ facts, hasSecret, choices }: PlatformFieldsProps) {
  return (
    <FieldGroup title="The engine">
      <TextField
        name="url"
        label="Address"
        required
        placeholder="https://engine.example.org"
        defaultValue={facts?.url}
        hint="Headroom has met recorded replies of an engine, but no live one. Compare the first sync with the engine before you allow actions."
      />
      <FieldRow>
        <TextField
          name="username"
          label="User"
          required
          placeholder="admin@internal"
          hint="With the Keycloak of oVirt 4.5 it is admin@ovirt@internalsso."
          defaultValue={facts?.login}
        />
        <TextField
          name="password"
          label="Password"
          type="password"
          autoComplete="new-password"
          required={!hasSecret}
          hint={hasSecret ? 'Leave it empty to keep the stored one.' : 'It is stored encrypted.'}
        />
      </FieldRow>
      <AuthorityField facts={facts} />
      <ChoiceField
        name="cluster"
        label="The engine's cluster"
        none="Its only one"
        choices={choices.clusters?.map(({ name }) => ({ id: name, name }))}
        defaultValue={facts?.cluster}
        hint="Its name, or test the connection for a list."
      />
    </FieldGroup>
  );
}
