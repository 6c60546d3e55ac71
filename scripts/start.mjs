import { ensureBuilt, ensureInstalled } from './steps.mjs';

ensureInstalled();
ensureBuilt();

// In this same process, so that signals reach the server directly.
process.argv.splice(2, 0, 'serve', '--demo');
await import(new URL('../dist/cli.js', import.meta.url).href);
