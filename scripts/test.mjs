import { ensureChromium } from './chromium.mjs';
import { ensureBuilt, ensureInstalled, run } from './steps.mjs';

ensureInstalled();
ensureChromium();
ensureBuilt();

for (const script of [
  'lint',
  'typecheck',
  'unused',
  'test:unit',
  'test:database',
  'test:browser',
]) {
  run(`npm run ${script}`);
}
