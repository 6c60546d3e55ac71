import { notFound } from 'next/navigation';
import { loadOrRefusal } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { param } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { ButtonLink, TextLink } from '@/components/ui/Button';
import { CopyButton } from '@/components/ui/CopyButton';
import { Folded } from '@/components/ui/Folded';
import { TextField } from '@/components/ui/fields';
import { CodeBlock, PageHeader, Section } from '@/components/ui/layout';
import { QueryForm } from '@/components/ui/QueryForm';
import type { Hunk } from '@/lib/capacity/enforcement/diff';
import { resolveHostNames } from '@/lib/formats/host-names';
import { ENFORCEABLE_RULES } from '@/lib/model/enforcement';
import { count, formatNumber, listNames } from '@/lib/model/words';
import { ruleLabel } from '@/lib/scheduler/policy';
import { type RuleReview, reviewRule } from '@/lib/services/enforcement/review';
import { enforceRuleAction } from '../actions';
import { RuleBadge } from '../RuleBadge';

export const metadata = { title: 'Enforce a rule' };

const MOST_VMS = 100;

export default async function RulePage(props: PageProps<'cluster' | 'rule'>) {
  const { cluster, view, paths, at, query } = await clusterPage<'rule'>(props);
  const rule = ENFORCEABLE_RULES.find((each) => each === at.rule);
  if (!rule) notFound();
  const undo = 'undo' in query;
  const plain = await loadOrRefusal((actor) => reviewRule(actor, cluster, rule, { undo }));
  if (typeof plain === 'string') return <PageHeader title={ruleLabel(rule)} answer={plain} />;

  const classes = undo ? [] : plain.classesWithoutHosts;
  const typed = classes
    .map((name) => [name, param(query, `hosts.${name}`) ?? ''] as const)
    .filter(([, text]) => text.trim());
  const askedFor = () => ({
    undo,
    classHosts: Object.fromEntries(
      typed.map(([name, text]) => [name, resolveHostNames(text, view)]),
    ),
  });
  const answer =
    typed.length > 0
      ? await loadOrRefusal(async (actor) => reviewRule(actor, cluster, rule, askedFor()))
      : plain;
  const review = typeof answer === 'string' ? { ...plain, refusal: answer, diff: [] } : answer;
  const { label, state, refusal, diff, commands, fingerprint } = review;
  const verb = undo ? 'Undo' : 'Enforce on the cloud';

  return (
    <>
      <PageHeader
        title={undo ? `Undo: ${label}` : label}
        badges={<RuleBadge state={state} />}
        answer={summarise(review)}
      >
        <ActionButton
          tone="primary"
          needs="configure"
          changesCloud
          action={enforceRuleAction.bind(
            null,
            cluster,
            rule,
            refusal ? {} : askedFor(),
            fingerprint,
          )}
          unavailable={refusal}
          confirm={{
            title: `${undo ? 'Undo' : 'Enforce'} "${label}" on ${cluster}?`,
            text: undo
              ? 'Other clients of the cloud are then no longer held to it. Headroom removes what is left of it once no VM asks for that.'
              : 'Every client of the cloud is then held to it, so a boot or a migration that breaks it gets "No valid host". Headroom keeps the reserved amounts up to date by itself.',
            closeLabel: 'Not now',
          }}
        >
          {verb}
        </ActionButton>
        <ButtonLink href={paths.enforcement}>All rules</ButtonLink>
      </PageHeader>
      {classes.length > 0 && (
        <Section
          title="Hosts of each class"
          note="A class that you give hosts gets an aggregate, and its flavors go only there. The other classes keep off those hosts."
        >
          <QueryForm className="grid max-w-3xl gap-3 sm:grid-cols-2">
            {classes.map((name) => (
              <TextField
                key={name}
                name={`hosts.${name}`}
                label={`Hosts of ${name}`}
                defaultValue={param(query, `hosts.${name}`)}
                placeholder="cmp-[01-08] or @aggregate"
              />
            ))}
          </QueryForm>
        </Section>
      )}
      {diff.length > 0 && (
        <>
          <Section title="Changes">
            <Diff diff={diff} />
          </Section>
          <Section
            title="The same as commands"
            note="For a connection that may not act. Those for Placement need the plug-in osc-placement."
            aside={<CopyButton text={commands.join('\n')}>Copy the commands</CopyButton>}
          >
            <Folded summary={`Show ${count(commands.length, 'line')}`}>
              <CodeBlock>{commands.join('\n')}</CodeBlock>
            </Folded>
          </Section>
        </>
      )}
      {undo && review.hostsWithTraces.length > 0 && (
        <p>It has a provider or a trait on {listNames(review.hostsWithTraces, 50)}.</p>
      )}
      {review.aboutVms && (
        <Section
          title={
            undo
              ? `${count(review.vms.length, 'VM asks', 'VMs ask')} for it`
              : `${count(review.vms.length, 'VM is', 'VMs are')} older than the rule`
          }
          note={review.aboutVms}
        >
          <ul className="flex flex-wrap gap-x-4 gap-y-1.5">
            {review.vms.slice(0, MOST_VMS).map(({ id, name }) => (
              <li key={id}>
                <TextLink href={paths.vm(id)}>{name}</TextLink>
              </li>
            ))}
            {review.vms.length > MOST_VMS && (
              <li className="text-muted">
                and {formatNumber(review.vms.length - MOST_VMS)} more, which the API lists
              </li>
            )}
          </ul>
        </Section>
      )}
    </>
  );
}

function summarise({ diff, refusal, answer, state, means }: RuleReview): string {
  if (diff.length > 0)
    return (
      refusal ??
      `It takes ${count(diff.length, 'change')} to the cloud. ${state === 'advisory' ? means : ''}`
    );
  return state === 'advisory' ? (refusal ?? answer) : answer;
}

function Diff({ diff }: { diff: Hunk[] }) {
  return (
    <section
      aria-label="Diff"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take focus
      tabIndex={0}
      className="max-h-[32rem] space-y-2 overflow-y-auto rounded-lg border bg-surface p-3 font-mono text-xs wrap-anywhere"
    >
      {diff.map(({ about, lines }, index) => (
        <div key={index}>
          <div className="font-semibold">{about}</div>
          {lines.map((line) => (
            <div key={line} className={line.startsWith('+') ? 'text-good' : 'text-bad'}>
              {line}
            </div>
          ))}
        </div>
      ))}
    </section>
  );
}
