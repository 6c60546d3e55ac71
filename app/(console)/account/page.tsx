import { load } from '@/app/_server/doors';
import type { PageProps } from '@/app/_server/pages';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { TextField } from '@/components/ui/fields';
import { PageHeader } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { ROLE_LABELS } from '@/lib/model/user';
import { hasPassword } from '@/lib/services/people/passwords';
import { AccountTabs } from './AccountTabs';
import { changePasswordAction } from './actions';

export const metadata = { title: 'Your account' };

export default async function AccountPage({ searchParams }: PageProps) {
  const { id, email, role } = await load((actor) => actor);
  const usesPassword = await hasPassword(id);
  const isChanged = 'changed' in (await searchParams);
  return (
    <>
      <PageHeader
        title="Your account"
        answer={`Signed in as ${email}, with the role ${ROLE_LABELS[role]}.`}
      />
      <AccountTabs current="Password" />
      {!usesPassword && <Notice>You have no password here: you sign in another way.</Notice>}
      {usesPassword && isChanged && (
        <Notice tone="good">Your password is changed, and your other sessions have ended.</Notice>
      )}
      {usesPassword && !isChanged && (
        <ActionForm
          action={changePasswordAction}
          className="max-w-sm"
          footer={<Submit>Change password</Submit>}
        >
          <TextField
            name="current"
            label="Current password"
            type="password"
            autoComplete="current-password"
            required
          />
          <TextField
            name="password"
            label="New password"
            type="password"
            autoComplete="new-password"
            required
            hint="At least 12 characters."
          />
        </ActionForm>
      )}
    </>
  );
}
