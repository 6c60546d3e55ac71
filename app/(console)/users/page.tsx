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
import { ROLE_LABELS, ROLES } from '@/lib/model/user';
import { count } from '@/lib/model/words';
import { hasSingleSignOn } from '@/lib/services/people/single-sign-on';
import { listUsers, type UserView } from '@/lib/services/people/users';
import { deleteUserAction, saveUserAction } from './actions';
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
        answer={`${count(users.length, 'user')}. A tenant sees the projects that list them as a member.`}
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
          {
            key: 'status',
            header: 'Status',
            value: (user) => (user.disabled ? 'disabled' : 'active'),
          },
        ]}
      />
      {(editing || 'new' in query) && <UserSheet user={editing} />}
    </>
  );
}

function UserSheet({ user }: { user?: UserView }) {
  const footer = (
    <>
      <Submit>{user ? 'Save' : 'Create user'}</Submit>
      {user && (
        <span className="ml-auto">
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
        {!user && <TextField name="email" label="Email" type="email" required />}
        <SelectField
          name="role"
          label="Role"
          options={ROLES.map((value) => ({ value, label: ROLE_LABELS[value] }))}
          defaultValue={user?.role ?? 'tenant'}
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
  if (user) return 'Leave empty to keep it.';
  return `At least 12 characters${hasSingleSignOn() ? ', or none for single sign-on alone' : ''}.`;
}
