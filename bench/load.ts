import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { Command, InvalidArgumentError, Option } from 'commander';
import { writeSnapshot } from '@/lib/formats/snapshot-file';
import { launchOptions } from '@/scripts/chromium.mjs';
import { timeBrowsing } from './load/browse';
import { generateCloud, generateMixedCloud } from './load/cloud';
import { type Figure, Figures } from './load/figures';
import { timeImport } from './load/import';
import { timePages } from './load/pages';
import { plannerPeakMB, type Rig, usageOf, withRig } from './load/rig';
import { furnish } from './load/site';
import { timeStanding } from './load/standing';
import { CLUSTER } from './load/visit';

/* Times the built server from a real browser. docs/development/performance.md gives the method. */

const PARTS = ['import', 'pages', 'users', 'churn', 'embedded'] as const;
type Part = (typeof PARTS)[number];

const CLOUDS = ['plain', 'mixed'];
const MIXED_HOSTS = 1000;
const SIZES = [1000, 10_000];
/** The target for many users at once is set for a cloud of this size. */
const MOST_HOSTS_FOR_USERS = 1000;

function addSize(text: string, given: number[] = []): number[] {
  const hosts = Number(text);
  if (!Number.isInteger(hosts) || hosts < 100) throw new InvalidArgumentError('Give 100 or more.');
  return [...given, hosts].sort((a, b) => a - b);
}

const options = new Command('bench:load')
  .addOption(
    new Option('--postgres <url>', 'a server on which to make scratch databases').env(
      'HEADROOM_TEST_POSTGRES_URL',
    ),
  )
  .option('--hosts <count...>', `the sizes (default: ${SIZES.join(' ')})`, addSize)
  .addOption(new Option('--cloud <kind...>', 'the kinds of cloud').choices(CLOUDS).default(CLOUDS))
  .addOption(new Option('--only <part...>', 'the parts to run').choices(PARTS).default(PARTS))
  .parse()
  .opts<{ postgres?: string; hosts?: number[]; cloud: string[]; only: Part[] }>();
const { postgres, hosts: sizes = SIZES } = options;
const wants = (...parts: Part[]) => parts.some((part) => options.only.includes(part));

async function* memoryOf(rig: Rig): AsyncGenerator<Figure> {
  const memory = { unit: 'MB', target: 2000, scales: true } as const;
  yield { ...memory, name: "The server's peak memory", value: (await usageOf(rig)).peakMB };
  const value = plannerPeakMB(rig);
  if (value !== null) yield { ...memory, name: "A planner's peak memory", value };
}

async function* measure(rig: Rig, file: string, hosts: number): AsyncGenerator<Figure> {
  yield* timeImport(rig, file);
  if (wants('pages', 'users', 'churn')) {
    const pages = await furnish();
    if (wants('pages')) yield* timePages(rig, pages);
    if (wants('users') && hosts <= MOST_HOSTS_FOR_USERS) yield* timeBrowsing(rig, pages);
    if (wants('churn')) yield* timeStanding(rig);
  }
  yield* memoryOf(rig);
}

const figures = new Figures(sizes);
const mixedFigures = new Figures([MIXED_HOSTS]);
const folder = mkdtempSync(join(tmpdir(), 'headroom-load-'));
const file = join(folder, 'cloud.json');
const browser = await chromium.launch(launchOptions());
try {
  for (const hosts of options.cloud.includes('plain') ? sizes : []) {
    writeFileSync(file, writeSnapshot(generateCloud(CLUSTER, hosts)));
    if (!postgres || wants('import', 'pages', 'users', 'churn')) {
      await withRig(browser, postgres, async (rig) => {
        for await (const figure of measure(rig, file, hosts)) figures.add(hosts, figure);
      });
    }
    if (postgres && wants('embedded') && hosts === sizes.at(-1)) {
      await withRig(browser, undefined, async (rig) => {
        for (const part of [timeImport(rig, file), memoryOf(rig)]) {
          for await (const { name, ...figure } of part)
            figures.add(hosts, { ...figure, name: `Embedded: ${name}` });
        }
      });
    }
  }
  if (options.cloud.includes('mixed')) {
    writeFileSync(file, writeSnapshot(generateMixedCloud(CLUSTER, MIXED_HOSTS)));
    await withRig(browser, postgres, async (rig) => {
      for await (const figure of measure(rig, file, MIXED_HOSTS))
        mixedFigures.add(MIXED_HOSTS, figure);
    });
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}

let misses = 0;
for (const cloud of options.cloud) {
  const found = (cloud === 'mixed' ? mixedFigures : figures).toTable();
  console.log(`The ${cloud} cloud:\n\n${found.table}\n`);
  misses += found.misses;
}
console.log(
  `On ${postgres ? 'PostgreSQL' : 'the embedded database'}, in ${Math.round(process.uptime())} s.`,
  `Load average over five minutes: ${loadavg()[1]?.toFixed(1)}. Targets missed: ${misses}.`,
);
process.exitCode = misses > 0 ? 1 : 0;
