import { load } from '@/app/_server/doors';
import type { PageProps } from '@/app/_server/pages';
import { ImportForm } from '@/components/inventory/ImportForm';
import { param } from '@/components/paths';
import { buttonClass } from '@/components/ui/Button';
import { Folded } from '@/components/ui/Folded';
import { CodeBlock, PageHeader, Section } from '@/components/ui/layout';
import { COMMANDS } from '@/lib/formats/inventory/commands';
import {
  DEFAULT_API_DATABASE,
  DEFAULT_CELL_DATABASE,
  QUERY_FILE,
  queryScript,
} from '@/lib/formats/nova-database/query';
import { TEMPLATE_NAMES } from '@/lib/formats/table/templates';
import { COLLECT_SCRIPT } from '@/lib/model/import-preview';
import { whyForbidden } from '@/lib/model/permissions';
import { authorise } from '@/lib/services/access';
import { hostsToCollect } from '@/lib/services/import/templates';

export const metadata = { title: 'Import' };

export default async function ImportPage({ searchParams }: PageProps) {
  // Many notices lead here, and so do those that an operator or viewer reads.
  const refusal = await load((actor) => {
    authorise(actor, 'see-clusters');
    return whyForbidden(actor, 'configure');
  });
  if (refusal) return <PageHeader title="Import" answer={`${refusal} Ask an administrator.`} />;
  const query = await searchParams;
  const cluster = param(query, 'cluster');
  const hosts = cluster ? await load((actor) => hostsToCollect(actor, cluster)) : [];
  return (
    <>
      <PageHeader
        title="Import"
        answer="You see a preview first. An import is all or nothing, and repeating it adds no duplicates."
      />
      <ImportForm cluster={cluster} />
      <FileGuide hosts={hosts} />
    </>
  );
}

const EXPORTS = (['hypervisors', 'servers', 'flavors', 'aggregates'] as const)
  .map((list) => `${COMMANDS[list]} > ${list}.json`)
  .join('\n');

/** Where the files come from. */
function FileGuide({ hosts }: { hosts: string[] }) {
  return (
    <div className="max-w-3xl space-y-5 border-t pt-5">
      <Section
        title="From the openstack client"
        note="JSON, CSV and tables all work. The preview lists what else would help."
      >
        <CodeBlock>{EXPORTS}</CodeBlock>
      </Section>
      <Section
        title="From Nova's database"
        note={`Layouts, pins, devices, cells and image properties, without ssh. It only reads, and takes no user data. Edit it if your databases are not named ${DEFAULT_API_DATABASE} and ${DEFAULT_CELL_DATABASE}.`}
        aside={<Download name={QUERY_FILE} />}
      >
        <CodeBlock>{`mysql --batch --skip-column-names < ${QUERY_FILE} > nova-rows.txt`}</CodeBlock>
        <Folded summary="The query">
          <CodeBlock>{queryScript(DEFAULT_API_DATABASE, [DEFAULT_CELL_DATABASE])}</CodeBlock>
        </Folded>
      </Section>
      <Section
        title="From the hosts"
        note="Layouts, CPU sets, pins and the scheduler's settings, over ssh. It copies no password. CONTROLLER is a host that runs nova-scheduler."
        aside={<Download name={COLLECT_SCRIPT} />}
      >
        <CodeBlock>{`sh ${COLLECT_SCRIPT} -s CONTROLLER ${(hosts.length > 0 ? hosts : ['HOST...']).join(' ')}`}</CodeBlock>
      </Section>
      <Section title="From a spreadsheet" note="Replace the example rows of a template.">
        <div className="flex flex-wrap gap-2">
          {TEMPLATE_NAMES.map((name) => (
            <Download key={name} name={name} />
          ))}
        </div>
      </Section>
    </div>
  );
}

function Download({ name }: { name: string }) {
  return (
    <a href={`/api/templates/${name}`} download className={buttonClass({ size: 'small' })}>
      {name}
    </a>
  );
}
