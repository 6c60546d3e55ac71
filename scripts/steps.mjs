import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/* Plain JavaScript with no dependencies, because it runs before anything is installed. */

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

const NO_TELEMETRY = { NEXT_TELEMETRY_DISABLED: '1', CHECKPOINT_DISABLE: '1' };

const INSTALL_STAMP = 'node_modules/.headroom-stamp';
const INSTALL_INPUTS = ['package-lock.json'];

const BUILD_INPUTS = [
  'app',
  'components',
  'lib',
  'prisma',
  'scripts/bundle.mjs',
  'instrumentation-client.ts',
  'next.config.mjs',
  'package.json',
];

/**
 * Runs a shell command in the project, and exits if it fails.
 * @param {string} command
 * @param {Record<string, string>} [environment]
 */
export function run(command, environment = {}) {
  const env = { ...process.env, ...NO_TELEMETRY, ...environment };
  const { status } = spawnSync(command, { cwd: ROOT, env, shell: true, stdio: 'inherit' });
  if (status === 0) return;
  console.error(`Failed: ${command}`);
  process.exit(status ?? 1);
}

export function ensureInstalled() {
  unlessDone(INSTALL_STAMP, INSTALL_INPUTS, () => {
    console.log('Installing packages. The first time takes a minute or two…');
    run('npm ci --include=dev --no-audit --no-fund --loglevel=error', { HEADROOM_SKIP_BUILD: '1' });
  });
}

/** After the user's own `npm install`, so that `npm start` does not install all over again. */
export function noteInstalled() {
  unlessDone(INSTALL_STAMP, INSTALL_INPUTS, () => {});
}

export function ensureBuilt() {
  unlessDone('.next/headroom-stamp', BUILD_INPUTS, () => {
    console.log('Building. This takes about a minute…');
    run('npx prisma generate');
    run('npx next build', { NODE_ENV: 'production' });
    run('node scripts/unhash.mjs');
  });
  ensureBundled();
}

/** The command line and the worker threads. */
export function ensureBundled() {
  unlessDone('dist/headroom-stamp', BUILD_INPUTS, () => run('node scripts/bundle.mjs'));
}

/**
 * Does `work` unless the stamp shows that it was done for these very inputs.
 * @param {string} stamp
 * @param {string[]} inputs
 * @param {() => void} work
 */
function unlessDone(stamp, inputs, work) {
  const path = join(ROOT, stamp);
  const digest = digestOf(inputs);
  if (existsSync(path) && readFileSync(path, 'utf8') === digest) return;
  rmSync(path, { force: true });
  work();
  writeFileSync(path, digest);
}

/** @param {string[]} inputs */
function digestOf(inputs) {
  const hash = createHash('sha256');
  for (const file of inputs.flatMap(filesUnder).sort())
    hash.update(file).update(readFileSync(join(ROOT, file)));
  return hash.digest('hex');
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesUnder(path) {
  if (/(generated|\.test\.ts)$/.test(path)) return [];
  if (!statSync(join(ROOT, path)).isDirectory()) return [path];
  return readdirSync(join(ROOT, path)).flatMap((name) => filesUnder(join(path, name)));
}
