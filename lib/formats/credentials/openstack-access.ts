import {
  type KeystoneReference,
  type OpenstackAccess,
  openstackAccessSchema,
} from '@/lib/model/connection';
import { invalid, parseInput } from '@/lib/model/errors';
import { listNames } from '@/lib/model/words';
import { withLineFeeds } from '../text/lines';
import { blankShellLines } from '../text/shell-lines';
import { isCloudsYaml, readCloudsYaml } from './clouds-yaml';
import { readOpenrc } from './openrc';
import { interfaceOf, type Settings, settingOf } from './settings';
import { refuseUnsupported } from './unsupported';

const MAX_LENGTH = 256 * 1024;

export interface AccessOptions {
  /** Which cloud of a `clouds.yaml`. Not needed if it has only one. */
  cloud?: string;
  /** The password or the credential's secret. It wins over one in the file. */
  password?: string;
}

/**
 * Reads a `clouds.yaml` or an openrc. No error repeats a secret, and no path in the file is
 * opened: `ca` is left for the user to paste.
 */
export function readOpenstackAccess(text: string, options: AccessOptions = {}): OpenstackAccess {
  const clean = tidy(text);
  const settings = isCloudsYaml(clean)
    ? chooseCloud(readCloudsYaml(clean), options.cloud)
    : readOpenrc(clean);
  refuseUnsupported(settings);
  const url = settingOf(settings, 'auth_url')?.trim();
  if (!url) {
    throw invalid('There is no auth_url or OS_AUTH_URL. Paste a whole clouds.yaml or openrc.');
  }
  checkVerifies(settings, url);
  return parseInput(openstackAccessSchema, {
    platform: 'openstack',
    url,
    login: loginFrom(settings, options.password),
    region: settingOf(settings, 'region_name'),
    interface: interfaceOf(settings),
  });
}

function tidy(text: string): string {
  if (text.length > MAX_LENGTH) throw invalid('This is too long for a clouds.yaml or an openrc.');
  return blankShellLines(withLineFeeds(text));
}

function chooseCloud(clouds: Map<string, Settings>, wanted: string | undefined): Settings {
  const names = [...clouds.keys()];
  const settings = clouds.get(wanted || (names.length === 1 ? (names[0] ?? '') : ''));
  if (settings) return settings;
  const problem = wanted ? `The file has no cloud named ${wanted}.` : 'Choose a cloud.';
  throw invalid(`${problem} It lists ${listNames(names)}.`, 'cloud');
}

function checkVerifies(settings: Settings, url: string): void {
  if (/^http:/i.test(url)) return;
  const verify = settings.get('verify');
  const insecure = settings.get('insecure');
  const culprit =
    (/^(false|no|off|0)$/i.test(verify?.value ?? '') && verify) ||
    (/^(true|yes|on|1)$/i.test(insecure?.value ?? '') && insecure);
  if (!culprit) return;
  throw invalid(
    `Headroom always checks certificates. Remove ${culprit.key}, and if the cloud has a private authority, paste its certificate (PEM).`,
  );
}

const PASSWORD_TYPES = ['password', 'v3password'];
const CREDENTIAL_TYPES = ['v3applicationcredential', 'applicationcredential'];

/** Keystone's first domain, which files from before there were domains leave out. */
const DEFAULT_DOMAIN = { id: 'default' };

function loginFrom(settings: Settings, typed: string | undefined): OpenstackAccess['login'] {
  const hasCredential = [...settings.keys()].some((key) =>
    key.startsWith('application_credential'),
  );
  const type = settingOf(settings, 'auth_type', 'auth_plugin')?.toLowerCase();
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
