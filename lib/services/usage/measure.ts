import { Prometheus, type Series } from '@/lib/drivers/prometheus/prometheus';
import { HostIndex } from '@/lib/formats/host-index';
import { groupBy } from '@/lib/model/collections';
import { cpusOf } from '@/lib/model/host';
import {
  INTERVAL,
  type Measurement,
  type PrometheusSettings,
  type Queries,
  type Subject,
} from '@/lib/model/usage';
import type { Vm } from '@/lib/model/vm';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import {
  BYTES_PER_MIB,
  idsOnHugePages,
  readsResidentSize,
  withGuestFigures,
  withHugePages,
} from './resident-size';
import { intervalMinutes } from './retention';

/** A VM's emulator threads may take it somewhat past its vCPUs. */
const IMPOSSIBLE_SHARE = 2;

export const NOUNS: Record<Subject, string> = { host: 'host', vm: 'VM' };

/** What a query gave, and what became of it. */
export interface Match {
  series: number;
  /** By the key of the host or VM. */
  values: Map<string, number>;
  /** Label values that name nothing in the cluster. */
  strangers: string[];
  /** The labels of a series that lacks the one that we go by. */
  otherLabels: string[] | null;
}

export interface Measured {
  measurements: Measurement[];
  /** Null for a query that is empty. */
  cpu: Match | null;
  memory: Match | null;
  /** How many hosts or running VMs could have a sample. */
  possible: number;
  /** How many figures were left out for being far more CPUs than there are. */
  impossible: number;
  /** How many VMs lack memory because they are on huge pages, and their guests report none. */
  unreported: number;
}

/** Asks Prometheus what the hosts and running VMs use now. */
export async function measure(
  state: ClusterState,
  settings: PrometheusSettings,
  secret: string | null,
): Promise<Record<Subject, Measured>> {
  const prometheus = new Prometheus(settings, secret);
  try {
    return {
      host: await measureAll(state, prometheus, 'host', settings.host),
      vm: await measureAll(state, prometheus, 'vm', settings.vm),
    };
  } finally {
    await prometheus.close();
  }
}

async function measureAll(
  state: ClusterState,
  prometheus: Prometheus,
  subject: Subject,
  queries: Queries,
): Promise<Measured> {
  const find = finderOf(state, subject);
  async function ask(what: 'CPU' | 'memory', text: string): Promise<Match> {
    const query = text.replaceAll(INTERVAL, `${intervalMinutes(state)}m`);
    const name = `the ${NOUNS[subject]} ${what} query`;
    return match(await prometheus.query(name, query), queries.label, find);
  }
  const cpu = queries.cpu === '' ? null : await ask('CPU', queries.cpu);
  const memory = queries.memory === '' ? null : await ask('memory', queries.memory);

  let used = memory?.values;
  let unreported = 0;
  if (memory && readsResidentSize(queries.memory)) {
    const resident = memory.values;
    if (subject === 'host') used = withHugePages(state, resident);
    else {
      const askBytes = async (query: string) => (await ask('memory', query)).values;
      used = await withGuestFigures(state, resident, queries.memory, askBytes);
      for (const id of idsOnHugePages(state)) if (resident.has(id) && !used.has(id)) unreported++;
    }
  }

  const at = new Date().toISOString();
  const sizes = cpuCounts(state, subject);
  const measurements: Measurement[] = [];
  let impossible = 0;
  for (const [key, cpus] of sizes) {
    const busy = cpu?.values.get(key);
    if (busy === undefined) continue;
    if (busy > IMPOSSIBLE_SHARE * cpus) {
      impossible++;
      continue;
    }
    const bytes = used?.get(key);
    const memoryUsedMiB = bytes === undefined ? null : Math.round(bytes / BYTES_PER_MIB);
    const cpuPercent = Math.min(100, (100 * busy) / cpus);
    measurements.push({ key, at, cpuPercent, memoryUsedMiB, simulated: false });
  }
  return { measurements, cpu, memory, possible: sizes.size, impossible, unreported };
}

/** A stopped VM's domain may still be listed, and must not pass for an idle one. */
function cpuCounts(state: ClusterState, subject: Subject): Map<string, number> {
  if (subject === 'host') {
    const sized = state.hosts.filter(({ spec }) => spec.known !== 'name');
    return new Map(sized.map(({ name, spec }) => [name, cpusOf(spec).length]));
  }
  const running = [...state.vms.values()].filter((vm) => vm.state === 'running');
  return new Map(running.map(({ id, flavor }) => [id, flavor.vcpus]));
}

function match(series: Series[], label: string, find: Finder): Match {
  const found: Match = {
    series: series.length,
    values: new Map(),
    strangers: [],
    otherLabels: null,
  };
  for (const { labels, value } of series) {
    const name = labels.get(label);
    const key = name && find(name);
    if (!name) found.otherLabels ??= [...labels.keys()];
    else if (!key) found.strangers.push(name);
    // Two jobs may scrape one exporter, so a second series is not added to the first.
    else found.values.set(key, Math.max(value, found.values.get(key) ?? 0));
  }
  return found;
}

/** Gives the key of what a source calls by this name. Undefined if none or several could be meant. */
type Finder = (name: string) => string | undefined;

function finderOf(state: ClusterState, subject: Subject): Finder {
  if (subject === 'vm') return vmFinder([...state.vms.values()]);
  const index = new HostIndex(state.hosts.map(({ name }) => name));
  return (name) => index.find(name) ?? index.find(name.replace(/:\d+$/, ''));
}

export function vmFinder(vms: Vm[]): Finder {
  const ids = new Set(vms.map(({ id }) => id));
  const byCloudId = groupBy(vms, ({ cloudId }) => cloudId);
  const byName = groupBy(vms, ({ name }) => name);
  return (name) => {
    if (ids.has(name)) return name;
    const [vm, namesake] = byCloudId.get(name) ?? byName.get(name) ?? [];
    return namesake ? undefined : vm?.id;
  };
}
