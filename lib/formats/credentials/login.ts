import type { KeystoneReference, OpenstackAccess } from '@/lib/model/connection';
import { invalid } from '@/lib/model/errors';
import { type Settings, settingOf } from './settings';

const PASSWORD_TYPES = ['password', 'v3password'];
const CREDENTIAL_TYPES = ['v3applicationcredential', 'applicationcredential'];

/** Keystone's first domain, which files from before there were domains leave out. */
const DEFAULT_DOMAIN = { id: 'default' };

export function loginFrom(settings: Settings, typed: string | undefined): OpenstackAccess['login'] {
  const hasCredential = [...settings.keys()].some((key) =>
    key.startsWith('application_credential'),
  );
  const type = settingOf(settings, 'auth_type')?.toLowerCase();
  if (type ? CREDENTIAL_TYPES.includes(type) : hasCredential) {
    return {
      method: 'application-credential',
      credential: credentialFrom(settings),
      secret: secretFrom(settings, 'application_credential_secret', typed),
    };
  }
  if (type && !PASSWORD_TYPES.includes(type)) {
    throw invalid(
      'Headroom signs in with a password or an application credential, and auth_type names another way. Create an application credential.',
    );
  }
  return {
    method: 'password',
    user: userFrom(settings),
    project: projectFrom(settings),
    password: secretFrom(settings, 'password', typed),
  };
}

function secretFrom(settings: Settings, name: string, typed: string | undefined): string {
  const secret = typed || settings.get(name)?.value;
  if (secret) return secret;
  const what = name === 'password' ? name : "credential's secret";
  throw invalid(`The file does not hold the ${what}. Enter it.`, 'password');
}

function credentialFrom(settings: Settings) {
  const id = settingOf(settings, 'application_credential_id');
  if (id) return { id };
  const name = settingOf(settings, 'application_credential_name');
  if (!name) throw invalid('The file names no application credential: add its id.');
  return { name, user: userFrom(settings) };
}

function userFrom(settings: Settings) {
  const id = settingOf(settings, 'user_id');
  if (id) return { id };
  const name = settingOf(settings, 'username', 'user_name');
  if (!name) throw invalid('The file names no user: add username or OS_USERNAME.');
  return { name, domain: domainFrom(settings, 'user') ?? DEFAULT_DOMAIN };
}

function projectFrom(settings: Settings) {
  const id = settingOf(settings, 'project_id', 'tenant_id');
  if (id) return { id };
  const name = settingOf(settings, 'project_name', 'tenant_name');
  if (!name) throw invalid('The file names no project: add project_name or OS_PROJECT_NAME.');
  const domain = domainFrom(settings, 'project') ?? domainFrom(settings, 'user');
  return { name, domain: domain ?? DEFAULT_DOMAIN };
}

function domainFrom(settings: Settings, owner: 'user' | 'project'): KeystoneReference | undefined {
  for (const prefix of [`${owner}_domain`, 'domain', 'default_domain']) {
    const id = settingOf(settings, `${prefix}_id`);
    if (id) return { id };
    const name = settingOf(settings, `${prefix}_name`);
    if (name) return { name };
  }
  const id = settingOf(settings, 'default_domain');
  return id ? { id } : undefined;
}
