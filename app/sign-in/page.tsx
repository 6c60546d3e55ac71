import type { PageProps } from '@/app/_server/pages';
import { Doorway } from '@/components/shell/Doorway';
import { ActionButton } from '@/components/ui/ActionButton';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { buttonClass } from '@/components/ui/Button';
import { TextField } from '@/components/ui/fields';
import { Notice } from '@/components/ui/Notice';
import { ROLE_LABELS, ROLES, type Role } from '@/lib/model/user';
import { isDemo } from '@/lib/services/demo';
import { hasUsers } from '@/lib/services/people/first-admin';
import { hasSingleSignOn, type SignOnRefusal } from '@/lib/services/people/single-sign-on';
import { demoSignInAction, signInAction } from './actions';

export const metadata = { title: 'Sign in' };

const SEES: Record<Role, string> = {
  admin: 'Sees every core, places VMs and makes room.',
  reviewer: 'Decides requests for quota and flavor classes.',
  tenant: 'Sees their own projects, and asks for more.',
};

const REFUSALS: Record<SignOnRefusal, string> = {
  provider: "The identity provider did not sign you in. Headroom's log has the cause.",
  expired: 'That sign-in took too long, or began in another browser. Try again.',
  email: 'The identity provider gave no verified email address for you.',
  unknown: 'You are in no group that may use Headroom. Ask its administrator for access.',
  disabled: 'Your user is disabled.',
  'last-admin':
    'Your groups would take the role from the last administrator. Have another one appointed first.',
};

export default async function SignInPage({ searchParams }: PageProps) {
  const { refused } = await searchParams;
  const refusal = Object.entries(REFUSALS).find(([code]) => code === refused)?.[1];
  const demo = isDemo();
  const signOn = hasSingleSignOn();
  return (
    <Doorway
      title="Sign in"
      text={demo ? 'This is a demo with an invented cloud. Choose who to be.' : undefined}
    >
      {refusal && <Notice tone="bad">{refusal}</Notice>}
      {signOn && (
        <a href="/sign-in/oidc" className={buttonClass({ tone: 'primary', className: 'w-full' })}>
          Use single sign-on
        </a>
      )}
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
        footer={<Submit tone={demo || signOn ? 'plain' : 'primary'}>Sign in</Submit>}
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
