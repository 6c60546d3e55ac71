import { once } from 'node:events';
import { seededRandom } from '@/lib/model/random';
import { Deployment } from './deployment';
import { FAULTS } from './faults';
import { Round } from './round';

const deployment = new Deployment();

async function nextSeed(result) {
  process.send(result);
  const [{ seed }] = await once(process, 'message');
  return seed;
}

async function play(seed) {
  const { name, run } = FAULTS[seed % FAULTS.length];
  const round = new Round(deployment, `round-${seed}`, seededRandom(seed));
  const began = Date.now();
  let error: string | undefined;
  try {
    await run(round);
    await round.check();
  } catch (failure) {
    error = `${failure.stack}\n${deployment.recentOutput()}`;
  }
  await round.cleanUp();
  const seconds = Math.round((Date.now() - began) / 1000);
  return { seed, fault: name, seconds, notes: round.notes, error };
}

async function leave(code) {
  await deployment.dispose();
  process.exit(code);
}

process.once('SIGINT', () => leave(1)).once('SIGTERM', () => leave(1));
try {
  await deployment.start();
  let seed = await nextSeed({});
  while (seed !== undefined) seed = await nextSeed(await play(seed));
  await leave(0);
} catch (error) {
  console.error(error, deployment.recentOutput());
  await leave(1);
}
