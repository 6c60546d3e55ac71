import Form from 'next/form';
import { clusterPaths, param, type SearchParams } from '@/components/paths';
import { Button } from '@/components/ui/Button';
import { type Choice, SelectField, TextArea } from '@/components/ui/fields';
import { Empty, Section } from '@/components/ui/layout';
import { parseMix } from '@/components/what-if/mix-text';
import { SizingAnswer } from '@/components/what-if/SizingAnswer';
import type { ClusterView } from '@/lib/model/cluster-view';
import { listNames } from '@/lib/model/words';
import { countHostsNeeded } from '@/lib/services/what-if/questions';
import { Answer } from './Answer';
import { PurchaseFields, readPurchase } from './PurchaseFields';

const TITLE = 'How many hosts for this demand?';

const PLACES = [
  { value: 'added', label: 'Added to this cluster, whose free room counts' },
  { value: 'alone', label: 'On their own' },
];

export function HostsNeeded(props: { view: ClusterView; kinds: Choice[]; query: SearchParams }) {
  const { view, kinds, query } = props;
  const cluster = view.name;
  const flavors = view.flavors.map(({ name }) => name);
  if (view.hosts.length === 0 || flavors.length === 0) {
    return (
      <Section title={TITLE}>
        <Empty title="This needs a host and a flavor to go by." />
      </Section>
    );
  }
  return (
    <Section
      title={TITLE}
      note="For hardware that you do not have yet, add one such host to a copy first."
    >
      <Form
        key={JSON.stringify(query)}
        action={clusterPaths(cluster).whatIf}
        scroll={false}
        prefetch={false}
        className="max-w-2xl space-y-3"
      >
        <input type="hidden" name="view" value="hosts" />
        <PurchaseFields kinds={kinds} query={query} />
        <TextArea
          name="demand"
          label="Demand"
          rows={3}
          placeholder={`${flavors[0]}=100`}
          defaultValue={param(query, 'demand')}
          hint={`Empty is what the forecast expects in the days ahead. Otherwise one flavor=count a line. The flavors are ${listNames(flavors, 20)}.`}
        />
        <SelectField
          name="place"
          label="The new hosts are"
          options={PLACES}
          defaultValue={param(query, 'place')}
        />
        <Button type="submit">Count hosts</Button>
      </Form>
      {'place' in query && (
        <Answer
          query={query}
          waiting="Trying numbers of hosts with the scheduler…"
          ask={async (actor, form) => {
            const purchase = readPurchase(form);
            const stated = form.optional('demand') && parseMix(form.raw('demand'), 'demand');
            const { sizing, demand } = await countHostsNeeded(actor, cluster, {
              ...purchase,
              demand: stated,
              usesPresentRoom: form.text('place') !== 'alone',
            });
            const expected = stated ? undefined : { demand, days: purchase.days };
            return (
              <SizingAnswer sizing={sizing} kinds={purchase.kinds.length} expected={expected} />
            );
          }}
        />
      )}
    </Section>
  );
}
