import { clusterPaths } from '@/components/paths';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { TextLink } from '@/components/ui/Button';
import { TextField } from '@/components/ui/fields';
import { Section, TableFrame, TableHead } from '@/components/ui/layout';
import { Time } from '@/components/ui/Time';
import type { WhatIfView } from '@/lib/services/what-if/copies';
import { copyAction } from './actions';

export function Copies({ cluster, copies }: { cluster: string; copies: WhatIfView['copies'] }) {
  const taken = new Set(copies.map(({ name }) => name));
  let number = 1;
  while (taken.has(`${cluster}-what-if-${number}`)) number++;
  return (
    <Section
      title="Copies"
      note="A copy is simulated: it reaches no cloud, its automatic mode is off, and only administrators see it."
    >
      <ActionForm
        action={copyAction.bind(null, cluster)}
        footer={<Submit>Make a copy</Submit>}
        className="max-w-sm"
      >
        <TextField
          name="name"
          label="Name of the copy"
          required
          defaultValue={`${cluster}-what-if-${number}`}
        />
      </ActionForm>
      {copies.length > 0 && (
        <TableFrame label="Copies">
          <TableHead headers={['Copy', 'Made', 'Changes']} />
          <tbody>
            {copies.map(({ name, createdAt, changes }) => (
              <tr key={name}>
                <td>
                  <TextLink href={clusterPaths(name).whatIf}>{name}</TextLink>
                </td>
                <td>
                  <Time at={createdAt} />
                </td>
                <td className="whitespace-normal">{changes.join(' ') || 'None yet'}</td>
              </tr>
            ))}
          </tbody>
        </TableFrame>
      )}
    </Section>
  );
}
