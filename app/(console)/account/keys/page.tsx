import { load } from '@/app/_server/doors';
import type { PageProps } from '@/app/_server/pages';
import { listOwnKeys } from '@/lib/services/api/keys';
import { AccountTabs } from '../AccountTabs';
import { KeysView } from './KeysView';

export const metadata = { title: 'Your API keys' };

export default async function OwnKeysPage({ searchParams }: PageProps) {
  return (
    <KeysView
      title={metadata.title}
      href="/account/keys"
      tabs={<AccountTabs current="API keys" />}
      keys={await load(listOwnKeys)}
      viewerRole={await load(({ role }) => role)}
      query={await searchParams}
    />
  );
}
