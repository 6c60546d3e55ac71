import { load } from '@/app/_server/doors';
import type { PageProps } from '@/app/_server/pages';
import { KeysView } from '@/app/(console)/account/keys/KeysView';
import { listAllKeys } from '@/lib/services/api/keys';
import { UserTabs } from '../UserTabs';

export const metadata = { title: 'API keys' };

export default async function AllKeysPage({ searchParams }: PageProps) {
  return (
    <KeysView
      title={metadata.title}
      href="/users/keys"
      tabs={<UserTabs current="API keys" />}
      keys={await load(listAllKeys)}
      showsOwners
      viewerRole="admin"
      query={await searchParams}
    />
  );
}
