import { Doorway } from '@/components/shell/Doorway';
import { ActionButton } from '@/components/ui/ActionButton';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { TextField } from '@/components/ui/fields';
import { Notice } from '@/components/ui/Notice';
import { ROLE_LABELS, ROLES, type Role } from '@/lib/model/user';
import { isDemo } from '@/lib/services/demo';
import { hasUsers } from '@/lib/services/people/first-admin';
import { demoSignInAction, signInAction } from './actions';

export const metadata = { title: 'Sign in' };

const SEES: Record<Role, string> = {
  admin: 'Sees every core, places VMs and makes room.',
  reviewer: "Sees every project's quota and use.",
  tenant: 'Sees one project, and changes nothing.',
};

export default async function SignInPage() {
  const demo = isDemo();
  return (
    <Doorway
      title="Sign in"
      text={demo ? 'This is a demo with an invented cloud. Choose who to be.' : undefined}
    >
      {demo && (
        <ul className="divide-y rounded-lg border bg-surface">
          {ROLES.map((role) => (
            <li key={role} className="grid grid-cols-[7.5rem_1fr] items-center gap-3 p-3">
              <ActionButton
                tone={role === 'admin' ? 'primary' : 'plain'}
                action={demoSignInAction.bind(null, role)}
              >
                {ROLE_LABELS[role]}
              </ActionButton>
              <span className="text-xs text-muted">{SEES[role]}</span>
            </li>
          ))}
        </ul>
      )}
      {!(await hasUsers()) && (
        <Notice>
          There is no user yet. Open the one-time link that the server printed when it started.
        </Notice>
      )}
      <ActionForm
        action={signInAction}
        footer={<Submit tone={demo ? 'plain' : 'primary'}>Sign in</Submit>}
      >
        <TextField name="email" label="Email" type="email" autoComplete="username" required />
        <TextField
          name="password"
          label="Password"
          type="password"
          autoComplete="current-password"
          required
        />
      </ActionForm>
    </Doorway>
  );
}
