import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium, type Page } from '@playwright/test';
import { clusterPaths, withQuery } from '@/components/paths';
import { writeSnapshot } from '@/lib/formats/snapshot-file';
import { launchOptions } from '@/scripts/chromium.mjs';
import { ServerProcess } from '@/scripts/server-process';
import { argumentPath } from './arguments';
import { BUSY_FLAVOR, busyCluster } from './busy-cluster';
import { percentile, roundMs } from './timing';

/* Times the real server, on the embedded database, from a real browser. */

const PAGE_RUNS = 5;
const START_RUNS = 15;

async function elapsedMs(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function summary(samples: number[]) {
  return { medianMs: roundMs(percentile(samples, 0.5)), worstMs: roundMs(Math.max(...samples)) };
}

/** From choosing the file until the new cluster's fleet map is there, the preview included. */
async function timeImport(page: Page, file: string, cluster: string): Promise<number> {
  await page.goto(withQuery('/import', { cluster }));
  await untilUsable(page);
  const took = await elapsedMs(async () => {
    await page.getByLabel('Drop files here').setInputFiles(file);
    await page.getByRole('button', { name: 'Import', exact: true }).click();
    await page.locator('.fleet-host').first().waitFor();
  });
  return roundMs(took);
}

/** The content is drawn and scripts have taken over, which is when buttons are enabled. */
async function untilUsable(page: Page): Promise<void> {
  await page.waitForFunction(
    () => document.querySelector('h1')?.checkVisibility() && !document.querySelector(':disabled'),
  );
}

async function timePage(page: Page, path: string) {
  const samples: number[] = [];
  for (let run = 0; run < PAGE_RUNS; run++) {
    await page.goto('about:blank');
    samples.push(await elapsedMs(() => page.goto(path).then(() => untilUsable(page))));
  }
  return summary(samples);
}

/** From the browser sending Start until the first byte of the answer, which follows the commit. */
async function timeStarts(page: Page, cluster: string) {
  const samples: number[] = [];
  for (let run = 0; run < START_RUNS; run++) {
    await page.goto(withQuery(clusterPaths(cluster).fit, { flavor: BUSY_FLAVOR }));
    await untilUsable(page);
    const answered = page.waitForResponse((response) => response.request().method() === 'POST');
    await page.getByRole('button', { name: 'Start', exact: true }).click();
    const { requestStart, responseStart } = (await answered).request().timing();
    samples.push(responseStart - requestStart);
    await page.locator('h1 + span', { hasText: 'running' }).waitFor();
  }
  return summary(samples);
}

const server = await new ServerProcess().start();
const browser = await chromium.launch(launchOptions());
try {
  const page = await browser.newPage({ baseURL: server.url });
  page.setDefaultTimeout(120_000);
  await page.goto('/sign-in');
  await page.getByRole('button', { name: 'Administrator' }).click();
  await page.waitForURL(/clusters/);

  const generated = join(server.dataDir, 'busy.json');
  writeFileSync(generated, writeSnapshot(busyCluster(1000, 10_000)));
  const paths = clusterPaths('pages');
  const report = {
    importMs: await timeImport(page, argumentPath() ?? generated, 'pages'),
    fleet: await timePage(page, paths.fleet),
    hosts: await timePage(page, paths.hosts),
    vms: await timePage(page, paths.vms),
    import10kVmsMs: await timeImport(page, generated, 'starts'),
    startAmong10kVms: await timeStarts(page, 'starts'),
  };
  console.log(JSON.stringify(report, null, 2));
} finally {
  await browser.close();
  await server.dispose();
}
