'use client';

import { type ReactNode, useState } from 'react';
import { type ConnectionView, DEFAULT_SYNC_MINUTES } from '@/lib/model/connection-view';
import { PLATFORM_CHOICES, PLATFORMS, type Platform } from '@/lib/model/platforms';
import { ActionForm, Submit } from '../ui/ActionForm';
import type { ActionResult, Failure } from '../ui/action-result';
import { NumberField, SelectField } from '../ui/fields';
import { Notice } from '../ui/Notice';
import type { Choices } from './ChoiceField';
import { LibvirtFields } from './LibvirtFields';
import { OpenstackFields } from './OpenstackFields';
import { OvirtFields } from './OvirtFields';

export interface Tested {
  /** What was found, if the test passed. */
  summary?: string;
  failure?: Failure;
  /** Even a test that fails may have found some. */
  choices?: Choices;
}

interface Props {
  /** Absent for a cloud that is not connected yet. */
  connection?: Pick<ConnectionView, 'facts' | 'syncMinutes' | 'whyLocked'>;
  test(form: FormData): Promise<Tested>;
  save(form: FormData): Promise<ActionResult>;
  /** Fields to go first. */
  children?: ReactNode;
}

const FIELDS: Record<Platform, typeof OpenstackFields> = {
  openstack: OpenstackFields,
  ovirt: OvirtFields,
  libvirt: LibvirtFields,
};

export function ConnectionForm({ connection, test, save, children }: Props) {
  const [platform, setPlatform] = useState<Platform>(connection?.facts.platform ?? PLATFORMS[0]);
  const [summary, setSummary] = useState<string>();
  const [choices, setChoices] = useState<Choices>({});

  async function submit(form: FormData): Promise<ActionResult> {
    setSummary(undefined);
    if (form.get('intent') !== 'test') return save(form);
    const result = await test(form);
    setSummary(result.summary);
    if (result.choices) setChoices({ ...choices, ...result.choices });
    return result.failure;
  }

  const Fields = FIELDS[platform];
  const footer = (
    <>
      <Submit intent="test" tone="plain">
        Test connection
      </Submit>
      <Submit intent="save">{connection ? 'Save' : 'Connect'}</Submit>
    </>
  );
  return (
    <ActionForm
      needs="configure"
      action={submit}
      confirmLabel="Replace them"
      footer={footer}
      className="max-w-2xl"
    >
      <div className="space-y-4" onChange={() => setSummary(undefined)}>
        {children}
        {connection ? (
          <input type="hidden" name="platform" value={platform} />
        ) : (
          <SelectField
            name="platform"
            label="Kind of cloud"
            options={PLATFORM_CHOICES}
            value={platform}
            onChange={(event) => setPlatform(event.target.value as Platform)}
          />
        )}
        <Fields
          facts={connection?.facts}
          hasSecret={connection?.whyLocked === null}
          choices={choices}
        />
        <NumberField
          name="syncMinutes"
          label="Minutes between syncs"
          min={1}
          step={1}
          defaultValue={connection?.syncMinutes ?? DEFAULT_SYNC_MINUTES}
        />
      </div>
      {summary && <Notice tone="good">The connection works: {summary}.</Notice>}
    </ActionForm>
  );
}
