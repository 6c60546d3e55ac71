import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, type Page } from '@playwright/test';
import { Command } from 'commander';
import { clusterPaths, withQuery } from '@/components/paths';
import { writeSnapshot } from '@/lib/formats/snapshot-file';
import type { Snapshot } from '@/lib/model/snapshot';
import { launchOptions } from '@/scripts/chromium.mjs';
import { userPath } from './arguments';
import { type Figure, Figures } from './load/figures';
import { importFile } from './load/import';
import { withRig } from './load/rig';
import { visit } from './load/visit';
import { readSnapshotAt } from './snapshot-input';
import { elapsedMs, percentile } from './timing';

/* Times one cluster from a file in a real browser. docs/development/performance.md gives the method. */

const STARTS = 7;

const command = new Command('bench:cluster')
  .argument('<file>', 'a snapshot, or an instance of planner-bench')
  .option('--start <flavor>', `also start ${STARTS} VMs of this flavor, which must fit`)
  .parse();
const file = userPath(command.processedArgs[0]);
const { start: flavor } = command.opts<{ start?: string }>();

/** The server sends nothing until it has chosen the host and claimed the room. */
async function timeStart(tab: Page, fitPage: string): Promise<number> {
  await visit(tab, fitPage);
  const [response] = await Promise.all([
    tab.waitForResponse((response) => response.request().method() === 'POST'),
    tab.getByRole('button', { name: 'Start', exact: true }).click(),
  ]);
  await tab.waitForURL(/\/vms\//);
  const { requestStart, responseStart } = response.request().timing();
  return responseStart - requestStart;
}

async function* measure(tab: Page, snapshot: Snapshot): AsyncGenerator<Figure> {
  const { cluster } = snapshot;
  const folder = mkdtempSync(join(tmpdir(), 'headroom-bench-'));
  const written = join(folder, 'snapshot.json');
  writeFileSync(written, writeSnapshot(snapshot));
  await visit(tab, '/import');
  const importMs = await elapsedMs(() => importFile(tab, written));
  rmSync(folder, { recursive: true });
  yield { name: 'Import', value: importMs / 1000, unit: 's', target: 10 };

  const { fleet, hosts, vms, flavors, fit } = clusterPaths(cluster.name);
  const pages = { Fleet: fleet, Hosts: hosts, VMs: vms, Flavors: flavors };
  for (const [name, path] of Object.entries(pages)) {
    const { usableMs, serverMs } = await visit(tab, path);
    yield { name, value: usableMs, serverMs, unit: 'ms', target: 1500 };
  }

  if (!flavor) return;
  const starts: number[] = [];
  while (starts.length < STARTS) starts.push(await timeStart(tab, withQuery(fit, { flavor })));
  yield { name: 'Start, median', value: percentile(starts, 0.5), unit: 'ms', target: 200 };
  yield { name: 'Start, worst', value: Math.max(...starts), unit: 'ms' };
}

const snapshot = readSnapshotAt(file);
if (flavor && !snapshot.flavors.some(({ name }) => name === flavor))
  command.error(`The cluster has no flavor named ${flavor}.`);

const figures = new Figures([snapshot.hosts.length]);
const browser = await chromium.launch(launchOptions());
try {
  await withRig(browser, undefined, async ({ tabs }) => {
    for await (const figure of measure(tabs.admin, snapshot))
      figures.add(snapshot.hosts.length, figure);
  });
} finally {
  await browser.close();
}

const { table, misses } = figures.toTable();
console.log(table);
process.exitCode = misses > 0 ? 1 : 0;
