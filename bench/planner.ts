import { rmSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

/* Measures the planner bundled, as it ships. Under tsx every closure is given a name, which slows it. */

const outfile = `dist/bench-planner-${process.pid}.mjs`;
await build({
  entryPoints: ['bench/planner-run.ts'],
  outfile,
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20',
});
try {
  await import(pathToFileURL(outfile).href);
} finally {
  rmSync(outfile, { force: true });
}
