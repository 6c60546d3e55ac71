'use client';

import { type ComponentProps, useContext, useState } from 'react';
import { CONFIGURATION_FIELD } from '@/lib/model/connection-view';
import { ActionForm, FormContext } from '../ui/ActionForm';
import type { ActionResult } from '../ui/action-result';
import { CodeBlock } from '../ui/layout';

/** An `ActionForm` that shows the configuration for a change which only the cloud can make. */
export function InventoryForm({ action, footer, ...form }: ComponentProps<typeof ActionForm>) {
  const [lines, setLines] = useState<string[]>([]);

  async function submit(data: FormData): Promise<ActionResult> {
    const failure = await action(data);
    if (failure?.field !== CONFIGURATION_FIELD) return failure;
    setLines(failure.details);
    return { ...failure, details: [] };
  }

  return (
    <ActionForm
      {...form}
      action={submit}
      footer={
        <>
          <Configuration lines={lines} />
          {footer}
        </>
      }
    />
  );
}

function Configuration({ lines }: { lines: string[] }) {
  const { failure } = useContext(FormContext);
  if (failure?.field !== CONFIGURATION_FIELD || lines.length === 0) return null;
  return (
    <section aria-label="Configuration to apply" className="mb-2 w-full select-all">
      <CodeBlock>{lines.join('\n')}</CodeBlock>
    </section>
  );
}
