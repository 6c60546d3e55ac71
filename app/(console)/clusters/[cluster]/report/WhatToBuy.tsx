import Form from 'next/form';
import { load } from '@/app/_server/doors';
import { clusterPaths, type SearchParams } from '@/components/paths';
import { Button } from '@/components/ui/Button';
import { Section } from '@/components/ui/layout';
import { SizingAnswer } from '@/components/what-if/SizingAnswer';
import { viewWhatIfTerms } from '@/lib/services/queries/cluster';
import { countHostsNeeded } from '@/lib/services/what-if/questions';
import { Answer } from '../what-if/Answer';
import { PurchaseFields, readPurchase } from '../what-if/PurchaseFields';

export async function WhatToBuy({ cluster, query }: { cluster: string; query: SearchParams }) {
  const { kinds } = await load((actor) => viewWhatIfTerms(actor, cluster));
  return (
    <Section title="What to buy">
      <Answer
        query={query}
        waiting="Trying numbers of hosts with the scheduler…"
        ask={async (actor, form) => {
          const purchase = readPurchase(form);
          const { sizing, demand } = await countHostsNeeded(actor, cluster, purchase);
          return (
            <SizingAnswer
              sizing={sizing}
              kinds={purchase.kinds.length}
              expected={{ demand, days: purchase.days }}
            />
          );
        }}
      />
      <details open={'days' in query} className="print:hidden">
        <summary className="cursor-pointer py-1 text-xs text-muted">
          Choose kinds of host, prices and spares
        </summary>
        <Form
          key={JSON.stringify(query)}
          action={clusterPaths(cluster).report}
          scroll={false}
          prefetch={false}
          className="max-w-2xl space-y-3 pt-2"
        >
          <PurchaseFields kinds={kinds} query={query} />
          <Button type="submit">Count hosts</Button>
        </Form>
      </details>
    </Section>
  );
}
