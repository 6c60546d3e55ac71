import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { argumentPath } from '../arguments';
import { runVectors } from './run';

const given = argumentPath() ?? join(import.meta.dirname, '../../test/vectors');
const folder = existsSync(join(given, 'nova')) ? join(given, 'nova') : given;

let passed = 0;
let failed = 0;
for (const [name, outcomes] of runVectors(folder)) {
  const failures = outcomes.filter((outcome) => outcome.difference !== null);
  for (const { id, difference } of failures) console.log(`${name} ${id}\n  ${difference}`);
  console.log(`${name} agrees on ${outcomes.length - failures.length} of ${outcomes.length}`);
  passed += outcomes.length - failures.length;
  failed += failures.length;
}
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;
