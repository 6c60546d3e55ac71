import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { clusterPaths, param, withQuery } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { TextLink } from '@/components/ui/Button';
import { TextField } from '@/components/ui/fields';
import { PageHeader, Section, TableFrame, TableHead } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Tabs } from '@/components/ui/Tabs';
import { Time } from '@/components/ui/Time';
import { count } from '@/lib/model/words';
import { describeUnmodelled } from '@/lib/scheduler/unmodelled';
import { viewWhatIfTerms } from '@/lib/services/queries/cluster';
import { viewWhatIf, type WhatIfView } from '@/lib/services/what-if/copies';
import { copyAction, deleteCopyAction } from './actions';
import { Changes, Compare } from './Compare';
import { HostsNeeded } from './HostsNeeded';

export const metadata = { title: 'What if' };

const VIEWS = { compare: 'Change and compare', copies: 'Copies', hosts: 'Hosts needed' };

export default async function WhatIfPage(props: PageProps<'cluster'>) {
  const { cluster, view, paths, query } = await clusterPage(props);
  const { copy, copies } = await load((actor) => viewWhatIf(actor, cluster));
  const views = copy ? (['compare', 'copies', 'hosts'] as const) : (['copies', 'hosts'] as const);
  const shown = views.find((each) => each === param(query, 'view')) ?? views[0];
  const tabs = views.map((each) => ({
    label: VIEWS[each],
    href: withQuery(paths.whatIf, { view: each }),
    current: each === shown,
  }));
  const { kinds, unmodelled } = await load((actor) => viewWhatIfTerms(actor, cluster));
  return (
    <>
      <PageHeader
        title="What if"
        answer={
          copy ? (
            <Origin copy={copy} />
          ) : (
            `Try changes on a copy of ${cluster}, and compare the two.`
          )
        }
      >
        {copy && (
          <ActionButton
            tone="danger"
            action={deleteCopyAction.bind(null, cluster, copy.original)}
            confirm={{
              title: `Delete ${cluster}?`,
              text: 'The copy and its changes are gone for good. The original is not touched.',
            }}
          >
            Delete the copy
          </ActionButton>
        )}
      </PageHeader>
      <div>
        <Tabs label="View" tabs={tabs} />
      </div>
      {shown !== 'copies' && unmodelled.length > 0 && (
        <Notice>{describeUnmodelled(unmodelled, 'VMs that find a host here')}</Notice>
      )}
      {shown === 'compare' && copy && (
        <>
          <Changes view={view} kinds={kinds} changes={copy.changes} query={query} />
          {copy.changes.length > 0 || 'seed' in query ? (
            <Compare cluster={cluster} query={query} />
          ) : (
            <p className="text-muted">
              Make a change, and the copy is compared with its original. If you have edited it on
              other pages,{' '}
              <TextLink href={withQuery(paths.whatIf, { seed: 1 })}>compare it now</TextLink>.
            </p>
          )}
        </>
      )}
      {shown === 'copies' && <Copies cluster={cluster} copies={copies} />}
      {shown === 'hosts' && <HostsNeeded view={view} kinds={kinds} query={query} />}
    </>
  );
}

function Origin({ copy }: { copy: NonNullable<WhatIfView['copy']> }) {
  const { original, createdAt, changes } = copy;
  return (
    <>
      This is a copy of{' '}
      {original ? (
        <TextLink href={clusterPaths(original).whatIf}>{original}</TextLink>
      ) : (
        'a deleted cluster'
      )}
      , made <Time at={createdAt} />, with {count(changes.length, 'change')}.
    </>
  );
}

function Copies({ cluster, copies }: { cluster: string; copies: WhatIfView['copies'] }) {
  const taken = new Set(copies.map(({ name }) => name));
  let number = 1;
  while (taken.has(`${cluster}-what-if-${number}`)) number++;
  return (
    <Section
      title="Copies"
      note="A copy is simulated: it reaches no cloud, its automatic mode is off, and no tenant or reviewer sees it."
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
