import Form from 'next/form';
import { clusterPaths, param, type SearchParams, withQuery } from '@/components/paths';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { ActionLink } from '@/components/ui/ActionLink';
import { Button, ButtonLink } from '@/components/ui/Button';
import { type Choice, FieldRow, TextArea, TextField } from '@/components/ui/fields';
import { Section } from '@/components/ui/layout';
import { Sheet } from '@/components/ui/Sheet';
import { CHANGES, ChangeFields } from '@/components/what-if/ChangeFields';
import { ComparisonView } from '@/components/what-if/ComparisonView';
import { parseMix } from '@/components/what-if/mix-text';
import type { Change } from '@/lib/capacity/what-if/change';
import { churnSchema } from '@/lib/capacity/what-if/churn';
import type { ClusterView } from '@/lib/model/cluster-view';
import { compareCopy } from '@/lib/services/what-if/questions';
import { Answer } from './Answer';
import { changeAction } from './actions';

const DEFAULTS = churnSchema.parse({});

const NUMBERS = [
  { name: 'starts', label: 'Starts', hint: 'New VMs, one after another.' },
  { name: 'leaving', label: 'Leaving (%)', hint: "Of today's VMs, by the end." },
  { name: 'seed', label: 'Seed', hint: 'One possible future. Try a few.' },
] as const;

export function Compare({ cluster, query }: { cluster: string; query: SearchParams }) {
  const { starts, leaving, seed, mix } = query;
  const churn = { starts, leaving, seed, mix };
  return (
    <>
      <Section
        title="Churn"
        note="The same starts and departures are played on the copy and on the original as it is now. Neither is changed. Quotas are ignored, and new VMs join no group."
      >
        <Form
          key={JSON.stringify(churn)}
          action={clusterPaths(cluster).whatIf}
          scroll={false}
          prefetch={false}
          className="space-y-3"
        >
          <FieldRow>
            {NUMBERS.map((field) => (
              <TextField
                key={field.name}
                {...field}
                type="number"
                min={0}
                defaultValue={param(query, field.name) ?? DEFAULTS[field.name]}
              />
            ))}
            <TextArea
              name="mix"
              label="Flavor mix"
              rows={2}
              defaultValue={param(query, 'mix')}
              hint="One flavor=weight a line. Empty is the original's mix."
            />
          </FieldRow>
          <Button type="submit">Replay</Button>
        </Form>
      </Section>
      <Answer
        query={churn}
        waiting="Replaying the churn on both…"
        ask={async (actor, form) => {
          const numbers = NUMBERS.map(({ name }) => [name, form.number(name)]);
          const input = { ...Object.fromEntries(numbers), mix: parseMix(form.raw('mix'), 'mix') };
          return <ComparisonView comparison={await compareCopy(actor, cluster, input)} />;
        }}
      />
    </>
  );
}

const KINDS = Object.keys(CHANGES) as Change['kind'][];

interface Props {
  view: ClusterView;
  kinds: Choice[];
  changes: string[];
  query: SearchParams;
}

export function Changes({ view, kinds, changes, query }: Props) {
  const cluster = view.name;
  const paths = clusterPaths(cluster);
  const open = KINDS.find((kind) => kind === param(query, 'change'));
  return (
    <Section title="Changes" note="Edits on the copy's other pages count too, but are not listed.">
      {changes.length > 0 && (
        <ol aria-label="Changes" className="list-decimal space-y-1 pl-5 wrap-anywhere">
          {changes.map((summary, index) => (
            <li key={index}>{summary}</li>
          ))}
        </ol>
      )}
      <div className="flex flex-wrap gap-2">
        {KINDS.map((kind) => (
          <ActionLink
            needs="configure"
            key={kind}
            scroll={false}
            href={withQuery(paths.whatIf, { change: kind })}
          >
            {CHANGES[kind].label}
          </ActionLink>
        ))}
        <ButtonLink href={paths.aggregates}>Edit aggregates</ButtonLink>
      </div>
      {open && (
        <Sheet title={CHANGES[open].label} closeHref={paths.whatIf}>
          <ActionForm
            action={changeAction.bind(null, cluster, open)}
            footer={<Submit>Apply to the copy</Submit>}
          >
            <p className="text-muted">{CHANGES[open].effect}</p>
            <ChangeFields kind={open} view={view} hostKinds={kinds} />
          </ActionForm>
        </Sheet>
      )}
    </Section>
  );
}
