'use client';

import {
  createContext,
  type ReactNode,
  type SyntheticEvent,
  useContext,
  useEffect,
  useRef,
  useState,
} from 'react';
import { consentTo } from '@/lib/model/consent';
import { withFieldName } from '@/lib/model/field-names';
import type { Permission } from '@/lib/model/permissions';
import type { ActionResult, Failure } from './action-result';
import { Button, type ButtonLook } from './Button';
import { cn } from './cn';
import { type Gated, useGate } from './Gate';
import { Notice } from './Notice';
import { Unavailable } from './Unavailable';
import { useAction } from './use-action';

export const FormContext = createContext<{ failure?: Failure; busy: boolean }>({ busy: false });

interface Props {
  action(form: FormData): Promise<ActionResult>;
  /** The revision of what is being edited. */
  revision?: number;
  /** The button that goes ahead after a warning. */
  confirmLabel?: string;
  /** Buttons, shown below any message. */
  footer?: ReactNode;
  /** Without it the fields are only shown. */
  needs?: Permission;
  className?: string;
  children?: ReactNode;
}

/** A form that keeps what was typed when the server refuses it. */
export function ActionForm({
  action,
  revision,
  confirmLabel = 'Save anyway',
  footer,
  needs,
  className,
  children,
}: Props) {
  const whyOnlyShown = useGate({ needs });
  const { run, failure, dismiss, busy } = useAction();
  // The page may refresh under the form, but its fields were filled from this revision.
  const [openedAt] = useState(revision);
  const sent = useRef<FormData>(null);
  const element = useRef<HTMLFormElement>(null);

  function submit(event: SyntheticEvent<HTMLFormElement, SubmitEvent>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget, event.nativeEvent.submitter);
    if (openedAt !== undefined) form.set('revision', String(openedAt));
    sent.current = form;
    const fields = event.currentTarget.elements;
    run(async () => withFieldLabel(await action(form), fields));
  }

  function confirm(): void {
    const form = sent.current;
    if (!form || !failure) return;
    form.set('confirmed', consentTo(failure));
    run(() => action(form));
  }

  useEffect(() => {
    if (failure)
      element.current?.querySelector('[data-failure]')?.scrollIntoView({ block: 'nearest' });
  }, [failure]);

  const needsConfirming = failure?.code === 'unconfirmed';
  return (
    <FormContext value={{ failure, busy }}>
      <form
        ref={element}
        method="post"
        onSubmit={submit}
        onChange={dismiss}
        className={cn('space-y-4', className)}
      >
        {needs && whyOnlyShown ? (
          <fieldset disabled className="min-w-0 space-y-4">
            <Notice>{whyOnlyShown}</Notice>
            {children}
          </fieldset>
        ) : (
          children
        )}
        {failure && (
          <div data-failure className="scroll-mb-16">
            <Notice tone={needsConfirming ? 'warn' : 'bad'} details={failure.details}>
              {failure.message}
            </Notice>
          </div>
        )}
        {(footer || needsConfirming) && (
          <div className="flex flex-wrap items-center gap-2">
            {needsConfirming && (
              <Button tone="danger" disabled={busy} onClick={confirm}>
                {confirmLabel}
              </Button>
            )}
            {footer}
          </div>
        )}
      </form>
    </FormContext>
  );
}

/** `intent` tells the action which of several buttons was pressed. */
export function Submit({
  intent,
  tone = 'primary',
  size,
  children,
  ...gated
}: ButtonLook & Gated & { intent?: string; children: ReactNode }) {
  const { busy, failure } = useContext(FormContext);
  const reason = useGate(gated);
  // It would only bring the same question again. An edit takes the question away.
  if (failure?.code === 'unconfirmed' && !intent) return null;
  if (reason) return <Unavailable {...{ reason, size }}>{children}</Unavailable>;
  return (
    <Button type="submit" tone={tone} size={size} name="intent" value={intent} disabled={busy}>
      {children}
    </Button>
  );
}

/** Services name a field by its path, but people know it by its label. */
function withFieldLabel(result: ActionResult, controls: HTMLFormControlsCollection): ActionResult {
  return (
    result && { ...result, message: withFieldName(result, (field) => labelOf(field, controls)) }
  );
}

/** One control may hold a whole list, or a line for each key. */
function labelOf(field: string, controls: HTMLFormControlsCollection): string | undefined {
  const path = field.split('.');
  for (let length = path.length; length > 0; length--) {
    const label = labelOfControl(controls.namedItem(path.slice(0, length).join('.')));
    const key = path.slice(length).join('.');
    if (label) return /^\d*$/.test(key) ? label : `${label}, ${key}`;
  }
  return undefined;
}

function labelOfControl(found: Element | RadioNodeList | null): string | null | undefined {
  const control = (found instanceof RadioNodeList ? found[0] : found) as HTMLInputElement | null;
  // Boxes that have values are the choices of one field, which their legend names.
  if (control?.type === 'checkbox' && control.hasAttribute('value'))
    return control.closest('fieldset')?.querySelector('legend')?.textContent;
  return control?.labels?.[0]?.firstChild?.textContent ?? control?.getAttribute('aria-label');
}
