'use client';

import { type ReactNode, useState } from 'react';
import { INTERVAL, type PrometheusSettings, type Queries } from '@/lib/model/usage';
import { ActionForm, Submit } from '../ui/ActionForm';
import type { ActionResult, Failure } from '../ui/action-result';
import { Checkbox, FieldGroup, FieldRow, TextArea, TextField } from '../ui/fields';
import { Notice } from '../ui/Notice';

export interface Tested {
  summary: string;
  problems: string[];
}

interface Props {
  settings: PrometheusSettings;
  hasSecret: boolean;
  test(form: FormData): Promise<Tested | Failure>;
  save(form: FormData): Promise<ActionResult>;
  /** More buttons. */
  children?: ReactNode;
}

export function SourceForm({ settings, hasSecret, test, save, children }: Props) {
  const [tested, setTested] = useState<Tested>();

  async function submit(form: FormData): Promise<ActionResult> {
    setTested(undefined);
    if (form.get('intent') !== 'test') return save(form);
    const result = await test(form);
    if ('code' in result) return result;
    setTested(result);
  }

  const footer = (
    <>
      <Submit intent="test" tone="plain">
        Test
      </Submit>
      <Submit intent="save">Save</Submit>
      {children}
    </>
  );
  return (
    <ActionForm action={submit} footer={footer}>
      <div className="space-y-4" onChange={() => setTested(undefined)}>
        <TextField
          name="url"
          label="Address"
          required
          placeholder="https://prometheus.example:9090"
          defaultValue={settings.url}
        />
        <FieldRow>
          <TextField
            name="username"
            label="User"
            defaultValue={settings.username ?? ''}
            hint="Empty for a bearer token."
          />
          <TextField
            name="secret"
            label="Token or password"
            type="password"
            autoComplete="new-password"
            hint={hasSecret ? 'Empty keeps the stored one.' : 'Stored encrypted.'}
          />
        </FieldRow>
        {hasSecret && <Checkbox name="removeSecret" label="Forget the stored token or password" />}
        <TextArea
          name="ca"
          label="Private CA certificate"
          rows={2}
          defaultValue={settings.ca ?? ''}
          hint="In PEM form. Leave it empty for a public authority."
        />
        <QueryFields name="host" noun="Host" queries={settings.host} names="its name" />
        <QueryFields name="vm" noun="VM" queries={settings.vm} names="its id or its name" />
      </div>
      {tested && (
        <Notice tone={tested.problems.length > 0 ? 'warn' : 'good'} details={tested.problems}>
          {tested.summary}
        </Notice>
      )}
    </ActionForm>
  );
}

function QueryFields(props: { name: string; noun: string; queries: Queries; names: string }) {
  const { name, noun, queries, names } = props;
  return (
    <FieldGroup title={`${noun}s`}>
      <TextArea
        name={`${name}.cpu`}
        label={`${noun} CPU query`}
        rows={3}
        defaultValue={queries.cpu}
        hint={`Gives busy CPUs. ${INTERVAL} is the time between fetches.`}
      />
      <TextArea
        name={`${name}.memory`}
        label={`${noun} memory query`}
        rows={3}
        defaultValue={queries.memory}
        hint="Gives bytes."
      />
      <TextField
        name={`${name}.label`}
        label={`${noun} label`}
        required
        defaultValue={queries.label}
        hint={`The label that holds ${names}.`}
      />
    </FieldGroup>
  );
}
