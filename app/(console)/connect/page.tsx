import { load } from '@/app/_server/doors';
import { ConnectionForm } from '@/components/connections/ConnectionForm';
import { ButtonLink } from '@/components/ui/Button';
import { TextField } from '@/components/ui/fields';
import { PageHeader } from '@/components/ui/layout';
import { authorise } from '@/lib/services/access';
import { connectAction, testConnectionAction } from './actions';

export const metadata = { title: 'Connect a cloud' };

export default async function ConnectPage() {
  await load((actor) => authorise(actor, 'configure'));
  return (
    <>
      <PageHeader
        title="Connect a cloud"
        answer="Headroom reads OpenStack, oVirt or plain libvirt hosts on a schedule, and changes nothing there until you allow actions."
      >
        <ButtonLink href="/import">Import files instead</ButtonLink>
      </PageHeader>
      <ConnectionForm test={testConnectionAction.bind(null, null)} save={connectAction}>
        <TextField name="name" label="Name" hint="What the cluster is called in Headroom." />
      </ConnectionForm>
    </>
  );
}
