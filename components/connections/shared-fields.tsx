import type { AccessFacts } from '@/lib/model/connection-view';
import { TextArea } from '../ui/fields';
import type { Choices } from './ChoiceField';

export interface PlatformFieldsProps {
  facts: AccessFacts | undefined;
  /** Whether credentials are stored, and so need not be entered. */
  hasSecret: boolean;
  choices: Choices;
}

export function AuthorityField({ facts }: Pick<PlatformFieldsProps, 'facts'>) {
  return (
    <TextArea
      name="ca"
      label="Private CA certificate"
      rows={3}
      placeholder="-----BEGIN CERTIFICATE-----"
      defaultValue={facts?.ca ?? ''}
      hint="In PEM form. Leave it empty if a public authority signed the cloud's certificate."
    />
  );
}
