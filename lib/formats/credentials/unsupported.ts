import { invalid } from '@/lib/model/errors';
import { interfaceOf, plainInterface, type Settings, settingOf } from './settings';

/*
 * Settings with which the official clients would reach another address, or sign in as someone else
 * (openstacksdk, `config/cloud_region.py`). Those of services that Headroom never calls do no harm.
 */

/** Keystone is not among them: it is called at `auth_url`. */
const CATALOG_SERVICES = ['compute', 'placement', 'image', 'network'];

const ofServices = (...names: string[]) =>
  CATALOG_SERVICES.flatMap((service) => names.map((name) => `${service}_${name}`));

interface Limit {
  names: string[];
  reason: string;
  /** The setting asks for what Headroom does anyway. */
  isHarmless?(value: string, settings: Settings, name: string): boolean;
}

const LIMITS: Limit[] = [
  { names: ['cert', 'key'], reason: 'Headroom cannot present a client certificate.' },
  { names: ['profile'], reason: "Headroom does not read a vendor's profile." },
  {
    names: ['system_scope', 'trust_id'],
    reason: 'Headroom signs in to a project, not to the system or through a trust.',
  },
  {
    names: ofServices('endpoint_override', 'endpoint'),
    reason: "Headroom takes each service's address from Keystone's catalog.",
  },
  {
    names: ['identity_endpoint_override', 'identity_endpoint'],
    reason: 'Headroom calls Keystone at the address where it signs in.',
    isHarmless: (value, settings) => rootOf(value) === rootOf(settingOf(settings, 'auth_url')),
  },
  {
    names: ofServices('service_type', 'service_name'),
    reason: 'Headroom finds each service in the catalog by its standard type.',
    isHarmless: (value, _settings, name) => name === `${value}_service_type`,
  },
  {
    names: ofServices('interface', 'endpoint_type'),
    reason: 'Headroom uses one interface for all services.',
    isHarmless: (value, settings) => plainInterface(value) === (interfaceOf(settings) ?? 'public'),
  },
  {
    names: ofServices('region_name'),
    reason: 'Headroom uses one region for all services.',
    isHarmless: (value, settings) => value === settingOf(settings, 'region_name'),
  },
];

/** Names them all at once, and repeats no value. */
export function refuseUnsupported(settings: Settings): void {
  const problems = LIMITS.flatMap(({ names, reason, isHarmless }) => {
    const keys = names.flatMap((name) => {
      const setting = settings.get(name);
      if (!setting) return [];
      return setting.value !== null && isHarmless?.(setting.value, settings, name)
        ? []
        : setting.key;
    });
    return keys.length > 0 ? `${reason} Remove ${keys.join(', ')}.` : [];
  });
  if (problems.length > 0) throw invalid(problems.join(' '));
}

function rootOf(url = ''): string {
  return url.trim().replace(/(\/v3)?\/?$/, '');
}
