import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from '@playwright/test';
import { clusterPaths } from '@/components/paths';
import { runtime } from '@/lib/platform/runtime';
import { elapsedMs, percentile } from '../timing';
import type { Figure } from './figures';
import { type Rig, usageOf } from './rig';
import { fetcherFor, untilUsable, visit } from './visit';

const BYSTANDER_PAUSE_MS = 500;

/** Imports a file from the Import page, while someone else looks at the demo cluster. */
export async function* timeImport(rig: Rig, file: string): AsyncGenerator<Figure> {
  const tab = rig.tabs.admin;
  const { name: demo } = await runtime().db.cluster.findFirstOrThrow();
  const { overview, hosts, vms } = clusterPaths(demo);
  const fetchPage = await fetcherFor(rig, 'admin');
  const lookAround = async (waits: number[]) => {
    for (const path of [overview, hosts, vms]) {
      waits.push(await fetchPage(path));
      await sleep(BYSTANDER_PAUSE_MS);
    }
  };
  // The first request for a route loads its code.
  await lookAround([]);
  await visit(tab, '/import');

  const before = await usageOf(rig);
  let isOver = false;
  const waits: number[] = [];
  const [tookMs] = await Promise.all([
    elapsedMs(() => importFile(tab, file)).finally(() => {
      isOver = true;
    }),
    (async () => {
      while (!isOver) await lookAround(waits);
    })(),
  ]);
  const cpuSeconds = (await usageOf(rig)).cpuSeconds - before.cpuSeconds;
  await tab.goto('about:blank');

  yield { name: 'Import', value: tookMs / 1000, unit: 's', target: 60, scales: true };
  yield { name: "Import, the server's CPU time", value: cpuSeconds, unit: 's', scales: true };
  yield { name: 'Other pages meanwhile, median', value: percentile(waits, 0.5), unit: 'ms' };
  yield {
    name: 'Other pages meanwhile, worst',
    value: Math.max(...waits),
    unit: 'ms',
    target: 2000,
  };
}

/** From the open Import page, through the preview, to the usable fleet map. */
export async function importFile(tab: Page, file: string): Promise<void> {
  await tab.getByLabel('Drop files here').setInputFiles(file);
  const button = tab.getByRole('button', { name: 'Import', exact: true });
  await untilShown(tab, button);
  await button.click();
  await untilShown(tab, tab.getByRole('heading', { name: 'Every host' }));
  await untilUsable(tab);
}

async function untilShown(tab: Page, wanted: Locator): Promise<void> {
  const refusal = tab.locator('main [role=alert]');
  await wanted.or(refusal).waitFor();
  if (await refusal.isVisible()) throw new Error(await refusal.innerText());
}
