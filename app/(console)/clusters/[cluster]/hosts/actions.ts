'use server';

import { z } from 'zod';
import { act, actOnForm } from '@/app/_server/doors';
import type { FormReader } from '@/app/_server/form';
import { clusterPaths } from '@/components/paths';
import { pick, stated, sum } from '@/lib/model/collections';
import { MAX_CPU_ID } from '@/lib/model/cpu-set';
import { invalid, parseInput } from '@/lib/model/errors';
import { amountSchema } from '@/lib/model/fields';
import type { Cell, Host } from '@/lib/model/host';
import { keepNumbering, uniformCells } from '@/lib/model/layout';
import { readInteger } from '@/lib/model/numbers';
import { hasKnownLayout } from '@/lib/model/partly-known';
import { getItem } from '@/lib/services/inventory/catalog';
import { deleteHost, saveHost } from '@/lib/services/inventory/hosts';
import { confirmHostOff, type Fencer } from '@/lib/services/operations/fence';
import { setHostStatus } from '@/lib/services/operations/host-status';
import { forgetRefusals } from '@/lib/services/operations/refusals';
import { createPlan } from '@/lib/services/plans/create';

const layoutSchema = z.object({
  cellCount: z.int().min(1).max(64),
  coresPerCell: z.int().min(1).max(1024),
  threadsPerCore: z.int().min(1).max(8),
  memoryMiBPerCell: amountSchema.min(1),
  pages2MiB: amountSchema.default(0),
  pages1GiB: amountSchema.default(0),
});

function readLayout(form: FormReader): Cell[] {
  const numbers = Object.fromEntries(
    Object.keys(layoutSchema.shape).map((name) => [name, form.number(name)]),
  );
  const { pages2MiB, pages1GiB, ...layout } = parseInput(layoutSchema, numbers);
  if (layout.cellCount * layout.coresPerCell * layout.threadsPerCore > MAX_CPU_ID) {
    throw invalid(`A host may have at most ${MAX_CPU_ID} CPUs.`, 'coresPerCell');
  }
  const hugePagesPerCell = [
    { sizeKiB: 2048, total: pages2MiB },
    { sizeKiB: 1024 ** 2, total: pages1GiB },
  ].filter((pool) => pool.total > 0);
  if (sum(hugePagesPerCell, (pool) => pool.sizeKiB * pool.total) > layout.memoryMiBPerCell * 1024) {
    throw invalid("The huge pages add up to more than a node's memory.", 'memoryMiBPerCell');
  }
  return uniformCells({ ...layout, hugePagesPerCell });
}

function readCpus(form: FormReader, stored: Host | undefined) {
  const sets = { dedicatedSet: form.text('dedicatedSet'), sharedSet: form.text('sharedSet') };
  const isKnown = stored !== undefined && hasKnownLayout(stored);
  if (!stored || form.flag('replaceLayout'))
    return { ...sets, cells: keepNumbering(readLayout(form), isKnown ? stored.cells : []) };

  const { known, cells, assumed, dedicatedSet, sharedSet } = stored;
  if (isKnown) return { ...sets, known, cells, assumed };
  if (sets.dedicatedSet || sets.sharedSet)
    throw invalid(
      "CPU sets need the host's layout. Enter that too, or import the host's files.",
      'dedicatedSet',
    );
  return { known, cells, dedicatedSet, sharedSet };
}

const NUMBERS = [
  'cpuRatio',
  'ramRatio',
  'diskRatio',
  'diskGiB',
  'reservedCpus',
  'reservedMemoryMiB',
  'reservedDiskGiB',
  'unitsPerCore',
  'cgroupVersion',
  'swapMiB',
  'idleWatts',
];

const NOT_IN_FORM = [
  'providers',
  'provider',
  'fixedRatios',
  'lowPriorityYields',
  'pciPools',
  'cpu',
  'guestCpuModel',
  'hypervisorVersion',
  'novaCell',
  'failedBuilds',
  'maxVcpus',
  'isPinSet',
  'lacksNuma',
] as const;

export async function saveHostAction(cluster: string, data: FormData) {
  return actOnForm(data, async (actor, form) => {
    const name = form.text('name');
    const stored =
      form.revision === null ? undefined : (await getItem(actor, cluster, 'hosts', name)).item;
    const resources = Object.entries(form.pairs('resources')).map(([key, amount]) => [
      key,
      readInteger(amount) ?? amount,
    ]);
    const host = {
      ...(stored && stated(pick(stored, NOT_IN_FORM))),
      name,
      status: form.text('status'),
      ...readCpus(form, stored),
      priorityMix: form.flag('priorityMix'),
      traits: form.words('traits'),
      resources: Object.fromEntries(resources),
      ...Object.fromEntries(NUMBERS.map((field) => [field, form.number(field)])),
    };
    await saveHost(actor, cluster, host, form.revision, form.confirmed);
    return clusterPaths(cluster).host(name);
  });
}

export async function deleteHostAction(cluster: string, name: string) {
  return act(async (actor) => {
    await deleteHost(actor, cluster, name);
    return clusterPaths(cluster).hosts;
  });
}

export async function forgetRefusalsAction(cluster: string, name: string) {
  return act(async (actor) => {
    await forgetRefusals(actor, cluster, name);
  });
}

export async function confirmHostOffAction(cluster: string, name: string, by: Fencer) {
  return act((actor) => confirmHostOff(actor, cluster, name, by));
}

export async function evacuateAction(cluster: string, host: string, data: FormData) {
  return actOnForm(data, async (actor, form) => {
    const goal = { kind: 'evacuate', host, rebuild: form.all('rebuild') };
    return clusterPaths(cluster).plan(await createPlan(actor, cluster, { goal }));
  });
}

export async function closeHostAction(cluster: string, host: string) {
  return act(async (actor) => {
    await setHostStatus(actor, { name: cluster }, host, 'maintenance');
  });
}
