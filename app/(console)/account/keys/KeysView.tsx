import type { ReactNode } from 'react';
import type { SearchParams } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { ButtonLink } from '@/components/ui/Button';
import { type Column, DataTable } from '@/components/ui/DataTable';
import { Badge, Empty, PageHeader } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Time } from '@/components/ui/Time';
import { KEY_ROLE_LABELS, keyRolesFor, roleInForce } from '@/lib/model/api-key';
import { dateOf } from '@/lib/model/dates';
import { may } from '@/lib/model/permissions';
import { ROLE_LABELS, type Role } from '@/lib/model/user';
import { count } from '@/lib/model/words';
import type { KeyView } from '@/lib/services/api/keys';
import { enableKeyAction, revokeKeyAction } from './actions';
import { NewKeySheet } from './NewKeySheet';

interface Props {
  title: string;
  href: string;
  tabs: ReactNode;
  keys: KeyView[];
  showsOwners?: boolean;
  viewerRole: Role;
  query: SearchParams;
}

export function KeysView({ title, href, tabs, keys, showsOwners, viewerRole, query }: Props) {
  const active = keys.filter(({ status }) => status === 'active').length;
  const suspended = keys.filter(({ status }) => status === 'suspended').length;
  return (
    <>
      <PageHeader
        title={title}
        answer={`${count(active, 'active key')}. A key lets a script act as its owner, in the key's role.`}
      >
        <ButtonLink href="/api-reference">API reference</ButtonLink>
        <ButtonLink tone="primary" href={`${href}?new`}>
          New key
        </ButtonLink>
      </PageHeader>
      {tabs}
      {suspended > 0 && (
        <Notice tone="warn">
          A restore has suspended {count(suspended, 'key')}, since a backup does not know what was
          revoked after it. An administrator can enable each under Users.
        </Notice>
      )}
      <DataTable
        label="keys"
        rows={keys}
        params={query}
        rowKey={({ id }) => id}
        columns={[
          ...COLUMNS.filter(({ key }) => showsOwners || key !== 'owner'),
          actionColumn(viewerRole),
        ]}
        empty={
          <Empty
            title="No API keys yet"
            text="Create one for each script that is to call Headroom."
          />
        }
      />
      {'new' in query && <NewKeySheet roles={keyRolesFor(viewerRole)} closeHref={href} />}
    </>
  );
}

function describeRole({ role, owner }: KeyView): string {
  const label = KEY_ROLE_LABELS[role];
  if (keyRolesFor(owner.role).includes(role)) return label;
  const inForce = roleInForce(role, owner.role);
  return inForce && role !== 'metrics'
    ? `${label}, held to ${ROLE_LABELS[inForce]} by its owner's role`
    : `${label}, refused for its owner's role`;
}

const COLUMNS: Column<KeyView>[] = [
  { key: 'name', header: 'Name', value: ({ name }) => name },
  {
    key: 'prefix',
    header: 'Key',
    value: ({ prefix }) => prefix,
    cell: ({ prefix }) => <span className="font-mono text-xs">{prefix}…</span>,
  },
  { key: 'owner', header: 'Owner', value: ({ owner }) => owner.email },
  { key: 'role', header: 'Role', value: describeRole },
  {
    key: 'status',
    header: 'Status',
    value: ({ status }) => status,
    cell: ({ status }) => <Badge tone={status === 'active' ? 'good' : 'plain'}>{status}</Badge>,
  },
  {
    key: 'expires',
    header: 'Expires',
    value: ({ expiresAt }) => dateOf(expiresAt),
    cell: ({ expiresAt }) => <span className="whitespace-nowrap">{dateOf(expiresAt)}</span>,
  },
  {
    key: 'used',
    header: 'Last used',
    value: ({ lastUsedAt }) => lastUsedAt?.toISOString() ?? '',
    cell: ({ lastUsedAt }) => (lastUsedAt ? <Time at={lastUsedAt} /> : 'never'),
  },
];

function actionColumn(viewerRole: Role): Column<KeyView> {
  return {
    key: 'action',
    header: 'Action',
    cell: (key) => (
      <div className="flex gap-2">
        {key.status === 'suspended' && may({ role: viewerRole }, 'administer') && (
          <EnableButton apiKey={key} />
        )}
        {key.status !== 'revoked' && key.status !== 'expired' && <RevokeButton apiKey={key} />}
      </div>
    ),
  };
}

function EnableButton({ apiKey: { id, name, owner } }: { apiKey: KeyView }) {
  return (
    <ActionButton
      size="small"
      action={enableKeyAction.bind(null, id)}
      confirm={{
        title: `Enable the key ${name}?`,
        text: `Whoever holds it can act as ${owner.email} again. Make sure that it was not revoked after the backup was made.`,
      }}
    >
      Enable
    </ActionButton>
  );
}

function RevokeButton({ apiKey: { id, name } }: { apiKey: KeyView }) {
  return (
    <ActionButton
      size="small"
      action={revokeKeyAction.bind(null, id)}
      confirm={{
        title: `Revoke the key ${name}?`,
        text: 'Whatever uses it is refused from now on. This cannot be undone.',
      }}
    >
      Revoke
    </ActionButton>
  );
}
