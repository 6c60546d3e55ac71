import { clusterPage, type PageProps } from '@/app/_server/pages';
import { deleteClusterAction, updateClusterAction } from '@/app/(console)/clusters/actions';
import { ClusterFields } from '@/components/inventory/ClusterFields';
import { param } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { buttonClass } from '@/components/ui/Button';
import { PageHeader } from '@/components/ui/layout';
import { SavedNotice } from '@/components/ui/SavedNotice';
import { pick } from '@/lib/model/collections';
import { count } from '@/lib/model/words';

export const metadata = { title: 'Settings' };

export default async function SettingsPage(props: PageProps<'cluster'>) {
  const { cluster, view, paths, query } = await clusterPage(props);
  const saved = param(query, 'saved');
  const connected = view.cloud !== null;
  const contents = `${count(view.hosts.length, 'host')} and ${count(view.vmCount, 'VM')}`;
  return (
    <>
      <PageHeader
        title="Settings"
        answer="How this cluster's cloud behaves. A change that would break running VMs is refused."
      >
        <a href={paths.snapshot} download className={buttonClass()}>
          Export snapshot
        </a>
        <ActionButton
          tone="danger"
          action={deleteClusterAction.bind(null, cluster)}
          confirm={{
            title: `Delete cluster ${cluster}?`,
            text: `Its ${contents} are removed from Headroom, with its plans, its allocation requests and their history. ${connected ? 'Nothing changes in the cloud. ' : ''}This cannot be undone.`,
          }}
        >
          Delete cluster
        </ActionButton>
      </PageHeader>
      {saved && <SavedNotice key={`saved ${saved}`}>The settings are saved.</SavedNotice>}
      <ActionForm
        needs="configure"
        key={saved}
        action={updateClusterAction.bind(null, cluster)}
        revision={view.settingsRevision}
        className="max-w-2xl"
        footer={<Submit>Save</Submit>}
      >
        <ClusterFields
          cluster={pick(view, ['name', 'description', 'settings', 'policy'])}
          connected={connected}
        />
      </ActionForm>
    </>
  );
}
