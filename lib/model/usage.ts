import { z } from 'zod';
import { labelSchema } from './fields';
import { PLATFORM_FACTS, type Platform } from './platforms';
import { count } from './words';

export type Subject = 'host' | 'vm';
export type Period = 'hour' | 'day';

/** What one host or VM used at one time. */
export interface Measurement {
  /** The host's name, or the VM's id. */
  key: string;
  at: string;
  /** Of the host's CPUs, or of the VM's vCPUs. */
  cpuPercent: number;
  memoryUsedMiB: number | null;
  simulated: boolean;
}

export type Measurements = Record<Subject, Measurement[]>;

/** An hour or a day of measurements. */
export interface UsagePoint {
  at: Date;
  cpuPercent: number;
  peakCpuPercent: number;
  peakMemoryMiB: number | null;
  simulated: boolean;
}

const querySchema = z.string().trim().max(4000);
const labelNameSchema = z.string().regex(/^[a-zA-Z_]\w*$/, 'Enter the name of one label.');

/** An empty query is not asked. */
const queriesSchema = z.strictObject({
  /** Gives busy CPUs. */
  cpu: querySchema,
  /** Gives bytes. */
  memory: querySchema,
  /** The label whose value names the host or VM. */
  label: labelNameSchema,
});
export type Queries = z.output<typeof queriesSchema>;

export const prometheusSettingsSchema = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: 'Enter an http or https address.' })
    .refine(
      (url) => !/^[^/]*\/\/[^/]*@|[?#]/.test(url),
      'Leave out any user, password or query: the address is stored unencrypted.',
    ),
  /** With a user the secret is a password, and without one a bearer token. */
  username: labelSchema.nullable().default(null),
  ca: z
    .string()
    .max(1024 ** 2)
    .includes('-----BEGIN CERTIFICATE-----', 'Paste the certificate in PEM form.')
    .refine((pem) => !pem.includes('PRIVATE KEY'), 'Paste only the certificate, not its key.')
    .nullable()
    .default(null),
  host: queriesSchema,
  vm: queriesSchema,
});
export type PrometheusSettings = z.output<typeof prometheusSettingsSchema>;

/** Stands for the time between fetches in a query, so that a rate covers all of it. */
export const INTERVAL = '$interval';

const BUSY = `rate(libvirt_domain_info_cpu_time_seconds_total[${INTERVAL}])`;
/** `memory_usage_bytes` is the balloon's size, which says nothing of use. */
export const RESIDENT = 'libvirt_domain_memory_stats_rss_bytes';
/** From inovex's exporter, or from Tinkoff's, which gives the domain's UUID. Nova's id is the same. */
const NOVA_IDS =
  'libvirt_domain_openstack_info or label_replace(libvirt_domain_info_meta, "instance_id", "$1", "uuid", "(.*)")';
const WITH_NOVA_ID = ` * on (instance, domain) group_left (instance_id) max by (instance, domain, instance_id) (${NOVA_IDS})`;

/**
 * oVirt names a domain after its VM, but Nova does not. Two jobs may scrape one exporter, so the
 * series of one domain are never added up.
 */
export function defaultQueries(platform: Platform): Record<Subject, Queries> {
  const [label, join] = PLATFORM_FACTS[platform].namesDomainsAfterVms
    ? ['domain', '']
    : ['instance_id', WITH_NOVA_ID];
  return {
    host: {
      cpu: `sum by (instance) (max by (instance, domain) (${BUSY}))`,
      memory: `sum by (instance) (max by (instance, domain) (${RESIDENT}))`,
      label: 'instance',
    },
    vm: {
      cpu: `max by (${label}) (${BUSY}${join})`,
      memory: `max by (${label}) (${RESIDENT}${join})`,
      label,
    },
  };
}

/** For an import's preview. */
export function describeSamples(samples: number): string {
  return `${count(samples, 'usage sample')}. A time that has been measured already keeps its figures.`;
}

/** What a VM was measured to use over a period. */
export interface VmUse {
  /** How many days have samples. */
  days: number;
  /** The mean, in percent of the VM's vCPUs. */
  cpuPercent: number;
  peakCpuPercent: number;
  /** Null where the source does not report memory. */
  peakMemoryMiB: number | null;
  simulated: boolean;
}
