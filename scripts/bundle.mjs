import { chmodSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: {
    cli: 'lib/cli/main.ts',
    'embedded-worker': 'lib/platform/database/embedded-worker.ts',
    'planner-worker': 'lib/services/plans/planner-worker.ts',
    'relay-worker': 'lib/services/threads/relay-worker.ts',
    'figures-worker': 'lib/services/usage/figures-worker.ts',
    'import-worker': 'lib/services/import/import-worker.ts',
    'what-if-worker': 'lib/services/what-if/what-if-worker.ts',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  packages: 'external',
});
chmodSync('dist/cli.js', 0o755);
