// A seeded walk on the OpenStack lab. Before each step Headroom predicts, and Nova then decides.
import { parseArgs } from 'node:util';
import { addCount } from '@/lib/model/collections';
import { seededRandom } from '@/lib/model/random';
import { Headroom } from './headroom';
import { Nova } from './nova';
import { Walk } from './walk';

const { values } = parseArgs({
  options: {
    seed: { type: 'string' },
    steps: { type: 'string', default: '100' },
    verbose: { type: 'boolean' },
  },
});
const [seed, steps] = [Number(values.seed), Number(values.steps)];
if (!Number.isInteger(seed) || !(steps >= 1)) {
  console.error('Usage: npm run test:agreement -- --seed N [--steps N] [--verbose]');
  process.exit(2);
}

/** Null if Nova did as Headroom said, or Headroom could not tell. */
function disagreementOf({ prediction: { answer, why, placement }, place }) {
  if (answer === 'cannot tell') return null;
  if (answer === 'no') return place && `Headroom said no, and Nova put it on ${place.host}. ${why}`;
  if (!place) return 'Headroom said yes, and Nova refused.';
  const nodes = placement.cells.map(({ cell }) => cell).join();
  return nodes === place.nodes.join()
    ? null
    : `Headroom said node ${nodes}, and Nova took ${place.nodes}.`;
}

const [nova, headroom] = [new Nova(), new Headroom()];
await nova.signIn();
await headroom.connect(nova.network.id);
const walk = new Walk(headroom, nova, seededRandom(seed));
const [kinds, answers] = [new Map(), new Map()];
let [ownSteps, disagreements] = [0, 0];
const began = Date.now();
try {
  for (let number = 1; number <= steps; number++) {
    const step = await walk.step(number);
    const { kind, asked, isOwn, prediction } = step;
    const disagreement = prediction && disagreementOf(step);
    addCount(kinds, kind, 1);
    if (prediction) addCount(answers, prediction.answer, 1);
    if (isOwn) ownSteps++;
    if (disagreement) disagreements++;
    const outcome = disagreement
      ? `DISAGREEMENT. ${disagreement}`
      : `${prediction?.answer ?? 'done'}. ${prediction?.why ?? ''}`;
    if (disagreement || values.verbose) console.log(`${number}. ${kind} ${asked}: ${outcome}`);
  }
} finally {
  await nova.cleanUp();
  await headroom.close();
}

const [yes, no, untold] = ['yes', 'no', 'cannot tell'].map((answer) => answers.get(answer) ?? 0);
const mix = Array.from(kinds, ([kind, times]) => `${times} ${kind}s`).join(', ');
console.log(
  `Nova ${headroom.state.settings.novaRelease}, seed ${seed}: ${steps} steps in ${Math.round((Date.now() - began) / 1000)} s.`,
);
console.log(`${mix}. ${steps - ownSteps} were made behind Headroom's back.`);
console.log(
  `yes ${yes}, no ${no}, cannot tell ${untold} (${((100 * untold) / (yes + no + untold)).toFixed(1)}%).`,
);
console.log(`Disagreements: ${disagreements}`);
process.exit(disagreements === 0 ? 0 : 1);
