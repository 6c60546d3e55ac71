import { load } from '@/app/_server/doors';
import type { PageProps } from '@/app/_server/pages';
import { param, withQuery } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { ButtonLink, TextLink } from '@/components/ui/Button';
import { DataTable } from '@/components/ui/DataTable';
import { Checkbox, SelectField, TextField } from '@/components/ui/fields';
import { PageHeader } from '@/components/ui/layout';
import { Sheet } from '@/components/ui/Sheet';
import { dateOf } from '@/lib/model/dates';
import { hasLapsed, ROLE_LABELS, ROLES } from '@/lib/model/user';
import { count } from '@/lib/model/words';
import { hasSingleSignOn } from '@/lib/services/people/single-sign-on';
import { listUsers, type UserView } from '@/lib/services/people/users';
import { deleteUserAction, saveUserAction, unlinkUserAction } from './actions';
import { UserTabs } from './UserTabs';

export const metadata = { title: 'Users' };

export default async function UsersPage({ searchParams }: PageProps) {
  const query = await searchParams;
  const users = await load(listUsers);
  const editing = users.find((user) => user.id === param(query, 'edit'));
  return (
    <>
      <PageHeader
        title="Users"
        answer={`${count(users.length, 'user')}. An operator acts on every cluster, and a viewer only looks. A tenant sees the projects that list them as a member.`}
      >
        <ButtonLink tone="primary" href="/users?new">
          New user
        </ButtonLink>
      </PageHeader>
      <UserTabs current="Users" />
      <DataTable
        label="users"
        rows={users}
        params={query}
        rowKey={(user) => user.id}
        empty={null}
        columns={[
          {
            key: 'email',
            header: 'Email',
            value: (user) => user.email,
            cell: (user) => (
              <TextLink href={withQuery('/users', { edit: user.id })}>{user.email}</TextLink>
            ),
          },
          { key: 'name', header: 'Name', value: (user) => user.name },
          { key: 'role', header: 'Role', value: (user) => ROLE_LABELS[user.role] },
          { key: 'projects', header: 'Projects', value: (user) => user.projects.join(', ') },
          { key: 'sign-in', header: 'Signs in by', value: describeSignIn },
          { key: 'status', header: 'Status', value: describeStatus },
        ]}
      />
      {(editing || 'new' in query) && <UserSheet user={editing} />}
    </>
  );
}

function describeSignIn({ isLinked, hasPassword }: UserView): string {
  if (isLinked) return hasPassword ? 'single sign-on, password' : 'single sign-on';
  if (hasPassword) return 'password';
  return hasSingleSignOn() ? 'single sign-on, not yet used' : '';
}

function describeStatus(user: UserView): string {
  if (user.disabled) return 'disabled';
  if (hasLapsed(user, new Date())) return 'lapsed';
  return user.lapsesAt ? `lapses on ${dateOf(user.lapsesAt)}` : 'active';
}

function UserSheet({ user }: { user?: UserView }) {
  const footer = (
    <>
      <Submit>{user ? 'Save' : 'Create user'}</Submit>
      {user && (
        <span className="ml-auto flex gap-2">
          {user.isLinked && (
            <ActionButton
              action={unlinkUserAction.bind(null, user.id)}
              confirm={{
                title: `Unlink ${user.email} from the identity provider?`,
                text: 'They are signed out. The next person whom the provider verifies at this address gets this user, with its projects. Its password and API keys work again if they had lapsed.',
              }}
            >
              Unlink
            </ActionButton>
          )}
          <ActionButton
            tone="danger"
            action={deleteUserAction.bind(null, user.id)}
            confirm={{
              title: `Delete ${user.email}?`,
              text: 'They are signed out at once, and their API keys stop working. Their entries stay in the audit log.',
            }}
          >
            Delete
          </ActionButton>
        </span>
      )}
    </>
  );
  return (
    <Sheet title={user ? `Edit ${user.email}` : 'New user'} closeHref="/users">
      <ActionForm
        action={saveUserAction.bind(null, user?.id ?? null)}
        revision={user?.version}
        footer={footer}
      >
        <TextField name="name" label="Name" required defaultValue={user?.name} />
        <TextField name="email" label="Email" type="email" required defaultValue={user?.email} />
        <SelectField
          name="role"
          label="Role"
          options={ROLES.map((value) => ({ value, label: ROLE_LABELS[value] }))}
          defaultValue={user?.role ?? 'tenant'}
          hint={
            user?.roleFromGroups ? 'Their groups set it again at each single sign-on.' : undefined
          }
        />
        <TextField
          name="password"
          label="Password"
          type="password"
          autoComplete="new-password"
          required={!user && !hasSingleSignOn()}
          hint={passwordHint(user)}
        />
        {user && (
          <Checkbox
            name="disabled"
            label="Disabled"
            defaultChecked={user.disabled}
            hint="Signs them out, and keeps them and their API keys out."
          />
        )}
      </ActionForm>
    </Sheet>
  );
}

function passwordHint(user: UserView | undefined): string {
  if (user) return 'Leave empty to keep it. A new one signs them out and revokes their API keys.';
  return `At least 12 characters${hasSingleSignOn() ? ', or none for single sign-on alone' : ''}.`;
}
