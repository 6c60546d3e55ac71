import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { range } from '@/lib/model/collections';
import { FAULTS } from './faults';

/* Seed N always runs the same fault with the same random choices. See docs/development/faults.md. */

const { values } = parseArgs({
  options: {
    rounds: { type: 'string', default: String(FAULTS.length) },
    seed: { type: 'string', default: '0' },
    lanes: { type: 'string', default: '3' },
  },
});
const [rounds, firstSeed, lanes] = ['rounds', 'seed', 'lanes'].map((name) => {
  if (/^\d+$/.test(values[name])) return Number(values[name]);
  throw new Error(`--${name} must be a whole number.`);
});

const seeds = range(firstSeed, firstSeed + rounds);
const results = [];
const FIRST_LAB_PORT = 18_400;

/** A lane has its own database and processes, and asks for the next seed whenever it is free. */
async function runLane(number) {
  const lane = fork(join(import.meta.dirname, 'lane.ts'), {
    env: { ...process.env, FAULT_LAB_PORT: String(FIRST_LAB_PORT + 10 * number) },
  });
  lane.on('message', (result) => {
    if (result.fault) report(result);
    lane.send({ seed: seeds.shift() });
  });
  const [code] = await once(lane, 'exit');
  if (code !== 0) process.exitCode = 1;
}

function report(result) {
  const { seed, fault, seconds, notes, error } = result;
  results.push(result);
  const verdict = error ? 'FAILED' : 'ok';
  console.log(`${verdict} seed ${seed}, ${seconds} s: ${fault} (${notes.join('; ')})`);
  if (error) console.log(error);
}

await Promise.all(range(0, Math.min(lanes, rounds)).map(runLane));
const passed = results.filter(({ error }) => !error).length;
console.log(`\n${passed} of ${rounds} rounds passed, in ${Math.round(process.uptime())} s.`);
if (passed < rounds) process.exitCode = 1;
