import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { withQuery } from '@/components/paths';
import { AutoRefresh } from '@/components/ui/AutoRefresh';
import { ButtonLink } from '@/components/ui/Button';
import { CopyButton } from '@/components/ui/CopyButton';
import { Folded } from '@/components/ui/Folded';
import { CodeBlock, PageHeader, Section, TableFrame, TableHead } from '@/components/ui/layout';
import { platformOf } from '@/lib/model/platforms';
import { listNames } from '@/lib/model/words';
import { knownHost } from '@/lib/scheduler/filters/known-host';
import { activeFilters } from '@/lib/scheduler/policy';
import { listRules } from '@/lib/services/enforcement/review';
import { RuleBadge } from './RuleBadge';

export const metadata = { title: 'Enforcement' };

export default async function EnforcementPage(props: PageProps<'cluster'>) {
  const { cluster, view, paths } = await clusterPage(props);
  const { unavailable, rules, emptyProviders } = await load((actor) => listRules(actor, cluster));
  if (unavailable) return <PageHeader title="Enforcement" answer={unavailable} />;
  const enforced = rules.filter(({ state }) => state === 'enforced').length;
  const { enforces } = platformOf(view);
  const others = activeFilters(view.policy).filter(
    ({ id }) =>
      !enforces.includes(id) && !rules.some(({ rule }) => rule === id) && id !== knownHost.id,
  );

  return (
    <>
      <PageHeader
        title="Enforcement"
        answer={`The cloud enforces ${enforced} of the ${rules.length} rules that it can be made to. An advisory rule binds only Headroom.`}
      />
      <TableFrame label="Rules" stacks>
        <TableHead headers={['Rule', 'State', 'As last read', 'Action']} />
        <tbody>
          {rules.map(({ rule, label, means, state, answer, error, canUndo }) => (
            <tr key={rule}>
              <td className="max-sm:col-span-full">
                <span className="font-medium">{label}</span>
                <span className="block text-xs text-muted">{means}</span>
              </td>
              <td data-label="State">
                <RuleBadge state={state} />
              </td>
              <td className="max-sm:col-span-full">
                {answer} {error && <span className="text-bad">{error}</span>}
              </td>
              <td className="max-sm:col-span-full">
                <div className="flex gap-1.5">
                  <ButtonLink size="small" href={paths.rule(rule)}>
                    {state === 'enforced' ? 'Details' : 'Enforce on the cloud…'}
                  </ButtonLink>
                  {(canUndo || state === 'undone') && (
                    <ButtonLink size="small" href={withQuery(paths.rule(rule), { undo: '' })}>
                      {canUndo ? 'Undo…' : 'What is left'}
                    </ButtonLink>
                  )}
                </div>
              </td>
            </tr>
          ))}
        </tbody>
      </TableFrame>
      {emptyProviders && (
        <Section
          title="Empty providers"
          note={`Undoing has left an empty provider of Headroom's under ${listNames(emptyProviders.hosts, 8)}. They limit nothing and can stay. Deleting one needs a restart of nova-compute on its host, which this script waits for.`}
          aside={<CopyButton text={emptyProviders.script}>Copy the script</CopyButton>}
        >
          <Folded summary="Show the script">
            <CodeBlock>{emptyProviders.script}</CodeBlock>
          </Folded>
        </Section>
      )}
      <Section title="Rules that stay advisory">
        <p className="max-w-3xl">
          A stock Nova has no means to enforce{' '}
          {listNames(
            [
              ...(view.settings.priorityEnforced ? [] : ['CPU priority']),
              ...others.map(({ label }) => label),
            ].map((label) => `"${label}"`),
            Infinity,
          )}
          .
        </p>
      </Section>
      <AutoRefresh everyMs={rules.some(({ state }) => state === 'applying') ? 1500 : 30_000} />
    </>
  );
}
