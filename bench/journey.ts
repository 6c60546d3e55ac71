import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { chromium, type Locator, type Page } from '@playwright/test';
import { Command } from 'commander';
import { clusterPaths, withQuery } from '@/components/paths';
import { itemAt } from '@/lib/model/collections';
import { LONGEST_SEARCH_SECONDS } from '@/lib/planner/review/request';
import { runtime } from '@/lib/platform/runtime';
import { findPlans, type StoredPlan } from '@/lib/services/plans/stored';
import { launchOptions } from '@/scripts/chromium.mjs';
import { userPath } from './arguments';
import { type Figure, Figures } from './load/figures';
import { importFile } from './load/import';
import { type Rig, usageOf, withRig } from './load/rig';
import { visit } from './load/visit';
import { elapsedMs } from './timing';

/* The main job in a real browser: import, make room, drain. docs/development/performance.md gives the method. */

const LONGEST_RUN_MS = 3_600_000;

const command = new Command('bench:journey')
  .argument('<file>', 'a snapshot, which may be gzipped')
  .requiredOption('--flavor <name>', 'one that fits nowhere until VMs have moved')
  .option('--project <name>', "the new VM's, since some hosts may be kept for one project")
  .requiredOption('--drain <hosts>', 'such as cmp-[01-08]')
  .option('--screenshots <folder>', 'keep a picture of each page there', userPath)
  .parse();
const file = userPath(command.processedArgs[0]);
const { flavor, project, drain, screenshots } = command.opts<{
  flavor: string;
  project?: string;
  drain: string;
  screenshots?: string;
}>();

function button(scope: Page | Locator, name: string): Locator {
  return scope.getByRole('button', { name, exact: true });
}

async function photograph(tab: Page, name: string): Promise<void> {
  if (!screenshots) return;
  mkdirSync(screenshots, { recursive: true });
  await tab.screenshot({ path: join(screenshots, `${name}.png`), fullPage: true });
}

function lastSegmentIn(tab: Page): string {
  return basename(new URL(tab.url()).pathname);
}

async function planShownIn(tab: Page): Promise<StoredPlan> {
  return itemAt(await findPlans(runtime().db, { id: lastSegmentIn(tab) }), 0);
}

/** From the press of a button until the plan's page shows its answer. */
async function* timePlan(rig: Rig, goal: string, buttonName: string): AsyncGenerator<Figure> {
  const tab = rig.tabs.admin;
  await photograph(tab, `${goal}, asking`);
  const before = await usageOf(rig);
  const askedAt = tab.url();
  const waitMs = await elapsedMs(async () => {
    await button(tab, buttonName).click();
    await tab.waitForURL(({ href }) => href !== askedAt);
    await button(tab, 'Plan again').waitFor();
  });
  const cpuSeconds = (await usageOf(rig)).cpuSeconds - before.cpuSeconds;
  await photograph(tab, `${goal}, planned`);
  const { request, result, error, createdAt, solvedAt } = await planShownIn(tab);
  if (!solvedAt || !result) throw new Error(`${goal}: ${error}`);
  if (result.verdict === 'none-found' && request.seconds < LONGEST_SEARCH_SECONDS) {
    const name = `${goal}: waited in vain, with a limit of ${request.seconds} s`;
    yield { name, value: waitMs, unit: 'ms', target: 1 };
    return yield* timePlan(rig, goal, 'Plan again');
  }
  if (result.steps.length === 0) throw new Error(`${goal}: the plan has no steps.`);
  yield {
    name: `${goal}: the wait for a plan`,
    value: waitMs,
    serverMs: solvedAt.getTime() - createdAt.getTime(),
    unit: 'ms',
    target: 1000 * request.seconds,
  };
  yield { name: `${goal}: the server's CPU time meanwhile`, value: cpuSeconds, unit: 's' };
}

/** Presses Run all, and stays on the page until it shows the ending. */
async function* timeRun(rig: Rig, goal: string): AsyncGenerator<Figure> {
  const tab = rig.tabs.admin;
  const before = await usageOf(rig);
  const runMs = await elapsedMs(async () => {
    await button(tab, 'Run all').click();
    await button(tab.getByRole('alertdialog'), 'Run all').click();
    await tab.getByText('Measured after the run').first().waitFor({ timeout: LONGEST_RUN_MS });
  });
  const cpuSeconds = (await usageOf(rig)).cpuSeconds - before.cpuSeconds;
  await photograph(tab, `${goal}, ended`);
  const { ending, runNote, statuses } = await planShownIn(tab);
  console.error(`${goal}: ${runNote}`);
  if (ending?.outcome !== 'reached') throw new Error(`${goal}: the goal was not reached.`);
  yield { name: `${goal}: the run`, value: runMs / 1000, unit: 's' };
  const value = (1000 * cpuSeconds) / statuses.length;
  yield { name: `${goal}: the server's CPU time for a step`, value, unit: 'ms' };
}

async function* measure(rig: Rig, cluster: string): AsyncGenerator<Figure> {
  const tab = rig.tabs.admin;
  const { fit, newPlan, plans } = clusterPaths(cluster);
  const { usableMs, serverMs } = await visit(tab, withQuery(fit, { flavor, project }));
  yield { name: 'Will it fit?', value: usableMs, serverMs, unit: 'ms' };
  if (!(await button(tab, 'Make room').isVisible()))
    throw new Error(
      `Make room is not offered: ${await tab.locator('main h2').first().innerText()}`,
    );
  yield* timePlan(rig, 'Make room', 'Make room');
  yield* timeRun(rig, 'Make room');

  await visit(tab, withQuery(newPlan, { goal: 'drain', hosts: drain }));
  yield* timePlan(rig, 'Drain', 'Make plan');
  yield* timeRun(rig, 'Drain');
  await visit(tab, plans);
  await photograph(tab, 'Plans');
}

const browser = await chromium.launch(launchOptions());
try {
  await withRig(browser, undefined, async (rig) => {
    const tab = rig.tabs.admin;
    await visit(tab, '/import');
    const importMs = await elapsedMs(() => importFile(tab, file));
    await photograph(tab, 'Fleet');
    const name = decodeURIComponent(lastSegmentIn(tab));
    const hosts = await runtime().db.host.count({ where: { cluster: { name } } });

    const figures = new Figures([hosts]);
    figures.add(hosts, { name: 'Import', value: importMs / 1000, unit: 's' });
    for await (const figure of measure(rig, name)) figures.add(hosts, figure);
    const { table, misses } = figures.toTable();
    console.log(table);
    process.exitCode = misses > 0 ? 1 : 0;
  });
} finally {
  await browser.close();
}
