import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import {
  allowActionsAction,
  disconnectAction,
  saveConnectionAction,
  syncAction,
  testConnectionAction,
} from '@/app/(console)/connect/actions';
import { ConnectionForm } from '@/components/connections/ConnectionForm';
import { clusterPaths, param } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { TextLink } from '@/components/ui/Button';
import { Facts, PageHeader, Section } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { SavedNotice } from '@/components/ui/SavedNotice';
import { Time } from '@/components/ui/Time';
import type { ClusterView } from '@/lib/model/cluster-view';
import type { ConnectionView } from '@/lib/model/connection-view';
import { hasKnownLayout } from '@/lib/model/partly-known';
import { PLATFORM_FACTS } from '@/lib/model/platforms';
import { count, listNames } from '@/lib/model/words';
import { viewConnection } from '@/lib/services/connections/view';

export const metadata = { title: 'Connection' };

export default async function ConnectionPage(props: PageProps<'cluster'>) {
  const { cluster, view, query } = await clusterPage(props);
  const connection = await load((actor) => viewConnection(actor, cluster));
  const saved = param(query, 'saved');
  const form = (
    <ConnectionForm
      key={saved}
      connection={connection ?? undefined}
      test={testConnectionAction.bind(null, cluster)}
      save={saveConnectionAction.bind(null, cluster)}
    />
  );
  if (!connection) {
    return (
      <>
        <PageHeader
          title="Connection"
          answer="This cluster is simulated. Connect it to the cloud that it describes, and it keeps its layouts and follows the cloud from then on."
        />
        {form}
      </>
    );
  }

  const { platform, url, login } = connection.facts;
  const verb = view.actionsAllowed ? 'reads and may change' : 'only reads';
  return (
    <>
      <PageHeader
        title="Connection"
        answer={`Headroom ${verb} ${PLATFORM_FACTS[platform].name} at ${url}, as ${login}.`}
      >
        <ConnectionActions cluster={cluster} allowed={view.actionsAllowed} />
      </PageHeader>
      {saved && <SavedNotice key={`saved ${saved}`}>The connection is saved.</SavedNotice>}
      {connection.whyLocked && <Notice tone="bad">{connection.whyLocked}</Notice>}
      <SyncSection view={view} connection={connection} />
      <Section title="Settings" note="They are tested before they are saved.">
        {form}
      </Section>
    </>
  );
}

function ConnectionActions({ cluster, allowed }: { cluster: string; allowed: boolean }) {
  return (
    <>
      {allowed ? (
        <ActionButton action={allowActionsAction.bind(null, cluster, false)}>
          Make read-only
        </ActionButton>
      ) : (
        <ActionButton
          tone="primary"
          action={allowActionsAction.bind(null, cluster, true)}
          confirm={{
            title: `Allow actions on ${cluster}?`,
            closeLabel: 'Not now',
            text: 'Starts, stops, migrations and deletions here will happen in the real cloud, as will changes to flavors, aggregate members and the status of hosts.',
          }}
        >
          Allow actions
        </ActionButton>
      )}
      <ActionButton
        tone="danger"
        action={disconnectAction.bind(null, cluster)}
        confirm={{
          title: `Disconnect ${cluster}?`,
          text: 'Its credentials are deleted, and its last picture stays as a simulated cluster. Nothing changes in the cloud.',
        }}
      >
        Disconnect
      </ActionButton>
    </>
  );
}

function SyncSection({ view, connection }: { view: ClusterView; connection: ConnectionView }) {
  const { name: cluster, hosts, flavors, projects } = view;
  const { status, notes, fullReadAt, syncMinutes } = connection;
  const paths = clusterPaths(cluster);
  const unknown = hosts
    .filter((host) => !hasKnownLayout(host) && !host.lacksNuma)
    .map(({ name }) => name);
  const buttons = (
    <div className="flex gap-2">
      {status.awaitsTrust && (
        <ActionButton
          tone="danger"
          action={syncAction.bind(null, cluster, 'trusting')}
          confirm={{
            title: `Believe the cloud about ${cluster}?`,
            text: 'It is read again. Whatever it no longer lists is removed from Headroom, with its layout and settings.',
          }}
        >
          Believe the reply
        </ActionButton>
      )}
      <ActionButton needs="operate" action={syncAction.bind(null, cluster, 'full')}>
        Read everything again
      </ActionButton>
    </div>
  );
  return (
    <Section title="Sync" aside={buttons}>
      <Facts
        items={{
          Inventory: status.syncedAt ? (
            <TextLink href={paths.fleet}>
              {listNames([
                count(hosts.length, 'host'),
                count(view.vmCount, 'VM'),
                count(flavors.length, 'flavor'),
                count(projects.length, 'project'),
              ])}
            </TextLink>
          ) : (
            'No sync has ended yet'
          ),
          Schedule: `Every ${count(syncMinutes, 'minute')}`,
          'Last full read': fullReadAt && <Time at={fullReadAt} />,
        }}
      />
      {unknown.length > 0 && (
        <Notice>
          The layout of {listNames(unknown, 4)} is unknown, so no NUMA fit is promised there. Give
          an account on Nova's database below, or{' '}
          <TextLink href={paths.import} className="underline">
            import a query's output or the hosts' files
          </TextLink>
        </Notice>
      )}
      {notes.length > 0 && (
        <Notice tone="warn" details={notes}>
          Notes from the last good sync:
        </Notice>
      )}
    </Section>
  );
}
