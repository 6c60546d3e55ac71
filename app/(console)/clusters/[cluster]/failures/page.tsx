import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { clusterPaths, param, withQuery } from '@/components/paths';
import { ButtonLink, TextLink } from '@/components/ui/Button';
import { Badge, Empty, PageHeader, Section, TableFrame, TableHead } from '@/components/ui/layout';
import { SearchBox } from '@/components/ui/SearchBox';
import { Time } from '@/components/ui/Time';
import { sum } from '@/lib/model/collections';
import { count, formatNumber } from '@/lib/model/words';
import { type FailureGroup, listFailures, RECENT_DAYS } from '@/lib/services/tickets/failures';
import { HeldRooms } from './HeldRoom';

export const metadata = { title: 'Failed requests' };

const SHOWN_A_CAUSE = 20;

export default async function FailuresPage(props: PageProps<'cluster'>) {
  const { cluster, view, paths, query } = await clusterPage(props);
  const search = param(query, 'q') ?? param(query, 'server') ?? '';
  const { groups, more } = await load((actor) => listFailures(actor, cluster, search));
  const total = sum(groups, ({ failures }) => failures.length) + more;
  const [commonest] = groups;
  const answer =
    commonest &&
    `${count(total, 'request')} found no host in the last ${RECENT_DAYS} days${search && ', of those that match'}. The commonest cause is "${commonest.label}".`;
  return (
    <>
      <PageHeader title="Failed requests" answer={answer}>
        <SearchBox label="Name, project, flavor or id" text={search} />
      </PageHeader>
      <HeldRooms cluster={cluster} only={({ expected }) => Boolean(expected.failed)} />
      {groups.map((group) => (
        <Cause key={group.cause} cluster={cluster} group={group} />
      ))}
      {more > 0 && (
        <p className="text-muted">
          {count(more, 'older one is', 'older ones are')} not listed. Search to find them.
        </p>
      )}
      {!commonest && (
        <Empty
          title={
            search
              ? 'No failed request matches.'
              : `No request is known to have failed in the last ${RECENT_DAYS} days.`
          }
          text={
            view.cloud?.runsNova
              ? 'A server that gets "No valid host" is listed here after the next sync, with its cause.'
              : 'Only a connected OpenStack cloud tells of servers that found no host.'
          }
        >
          <ButtonLink href={paths.fit}>Will it fit?</ButtonLink>
        </Empty>
      )}
    </>
  );
}

function Cause({ cluster, group: { label, failures } }: { cluster: string; group: FailureGroup }) {
  const paths = clusterPaths(cluster);
  const older = failures.length - SHOWN_A_CAUSE;
  return (
    <Section
      title={`${label}: ${formatNumber(failures.length)}`}
      note={older > 0 && `The newest ${SHOWN_A_CAUSE}. Search to find the others.`}
    >
      <TableFrame label={label} stacks>
        <TableHead
          headers={['Server', 'Project', 'Flavor', 'When', 'Why, when Headroom first saw it']}
        />
        <tbody>
          {failures
            .slice(0, SHOWN_A_CAUSE)
            .map(({ cloudId, vmId, vmName, project, flavor, at, cause, fault, reason }) => (
              <tr key={cloudId}>
                <td data-label="Server" className="w-1/6">
                  {vmId ? (
                    <TextLink href={paths.vm(vmId)}>{vmName}</TextLink>
                  ) : (
                    <>
                      {vmName} <Badge>deleted</Badge>
                    </>
                  )}
                </td>
                <td data-label="Project" className="w-1/8">
                  {project}
                </td>
                <td data-label="Flavor" className="w-1/8">
                  <TextLink href={withQuery(paths.fit, { flavor, project })}>{flavor}</TextLink>
                </td>
                <td data-label="When" className="w-1/8">
                  <Time at={at} />
                </td>
                <td data-label="Why" className="whitespace-normal max-sm:col-span-full">
                  {cause === 'not-scheduling' ? fault : reason}
                </td>
              </tr>
            ))}
        </tbody>
      </TableFrame>
    </Section>
  );
}
