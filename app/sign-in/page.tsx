import type { PageProps } from '@/app/_server/pages';
import { param, withQuery } from '@/components/paths';
import { Doorway } from '@/components/shell/Doorway';
import { ActionButton } from '@/components/ui/ActionButton';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { buttonClass } from '@/components/ui/Button';
import { TextField } from '@/components/ui/fields';
import { Notice } from '@/components/ui/Notice';
import { ROLE_LABELS, ROLES, type Role } from '@/lib/model/user';
import { isDemo } from '@/lib/services/demo';
import { needsAdmin } from '@/lib/services/people/first-admin';
import { hasSingleSignOn } from '@/lib/services/people/single-sign-on';
import { demoSignInAction, signInAction } from './actions';
import { Refusal } from './Refusal';

export const metadata = { title: 'Sign in' };

const SEES: Record<Role, string> = {
  admin: 'Does everything, and sets Headroom up.',
  operator: 'Plans, migrates, and takes hosts out of service.',
  reviewer: 'Decides requests for quota and flavor classes.',
  viewer: 'Sees every cluster, and changes nothing.',
  tenant: 'Sees their own projects, and asks for more.',
};

export default async function SignInPage({ searchParams }: PageProps) {
  const query = await searchParams;
  const next = param(query, 'next');
  const demo = isDemo();
  const signOn = hasSingleSignOn();
  return (
    <Doorway
      title="Sign in"
      text={demo ? 'This is a demo with an invented cloud. Choose who to be.' : undefined}
    >
      <Refusal query={query} />
      {signOn && (
        <a
          href={withQuery('/sign-in/oidc', { next })}
          className={buttonClass({ tone: 'primary', className: 'w-full' })}
        >
          Use single sign-on
        </a>
      )}
      {demo && (
        <ul className="divide-y rounded-lg border bg-surface">
          {ROLES.map((role) => (
            <li key={role} className="grid grid-cols-[7.5rem_1fr] items-center gap-3 p-3">
              <ActionButton
                tone={role === 'admin' ? 'primary' : 'plain'}
                action={demoSignInAction.bind(null, role, next)}
              >
                {ROLE_LABELS[role]}
              </ActionButton>
              <span className="text-xs text-muted">{SEES[role]}</span>
            </li>
          ))}
        </ul>
      )}
      {(await needsAdmin()) && (
        <Notice>
          There is no administrator yet. Open the one-time link that the server printed when it
          started.
        </Notice>
      )}
      <ActionForm
        action={signInAction}
        footer={<Submit tone={demo || signOn ? 'plain' : 'primary'}>Sign in</Submit>}
      >
        <input type="hidden" name="next" value={next ?? '/'} />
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
