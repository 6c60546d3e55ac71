import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const NAMES = [
  // The same engine without the browser's own windows, which are slow to open.
  'chromium-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
];
const MAC_PATHS = [
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];

/** @param {string} name */
function onPath(name) {
  return (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name));
}

export function findChromium() {
  const setting = process.env.HEADROOM_CHROMIUM;
  const candidates = setting ? [setting] : [...NAMES.flatMap(onPath), ...MAC_PATHS];
  return candidates.find((path) => existsSync(path));
}

/** How Playwright is to launch it: with no traffic of its own. */
export function launchOptions() {
  const args = [
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ];
  return { executablePath: findChromium(), args };
}

/** Installs Chromium where that needs no password, and otherwise says how. */
export function ensureChromium() {
  if (findChromium()) return;
  const canInstall = process.getuid?.() === 0 && onPath('apt-get').some((path) => existsSync(path));
  if (canInstall && !process.env.HEADROOM_CHROMIUM) {
    console.log('Installing Chromium…');
    const command = 'apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium';
    spawnSync(command, {
      shell: true,
      stdio: 'inherit',
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    });
  }
  if (findChromium()) return;
  console.error(
    'The browser tests need Chromium or Chrome. Install one (for example `sudo apt-get install chromium`),\n' +
      'or set HEADROOM_CHROMIUM to the path of its program.',
  );
  process.exit(1);
}
