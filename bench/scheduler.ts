import { readFileSync } from 'node:fs';
import { explain } from '@/lib/scheduler/explain';
import { newVm, requestFor } from '@/lib/scheduler/request';
import { schedule } from '@/lib/scheduler/schedule';
import { argumentPath } from './arguments';
import { toFlavor } from './conformance/nova-hosts';
import { type Fleet, fleetState, generateFleet } from './nova-fleet';
import { medianMs } from './timing';

const RUNS = 1000;

/** Each run reads the flavor, filters, weighs and pins afresh. Nothing carries over between runs. */
function timeFleet(fleet: Fleet) {
  const state = fleetState(fleet);
  const flavor = toFlavor(fleet.request);
  const decide = () => schedule(state, requestFor(state, newVm('timed', { ...flavor })));
  const { passed, placement } = decide();
  return {
    hosts: fleet.hosts.length,
    runs: RUNS,
    passed,
    chosen: placement?.host ?? null,
    medianMs: medianMs(RUNS, decide),
  };
}

/** An 8-node guest on one 16-node host: once where it fits, and once where only 7 nodes have room. */
function timeWideGuest() {
  const timeWith = (freeCells: number) => {
    const fleet = generateFleet(1, 16);
    for (const cell of fleet.hosts.flatMap((host) => host.cells)) {
      // Full cells lack only memory, so that the host as a whole passes and the search must run.
      cell.pinned = '';
      cell.memoryUsedMb = cell.id < 16 - freeCells ? cell.memoryMb - 1024 : 0;
    }
    const state = fleetState(fleet);
    const extraSpecs = { 'hw:cpu_policy': 'dedicated', 'hw:numa_nodes': '8' };
    const request = requestFor(
      state,
      newVm('wide', toFlavor({ vcpus: 64, memoryMb: 65_536, extraSpecs })),
    );
    const fits = explain(state, request).placement !== null;
    return { fits, medianMs: medianMs(RUNS, () => explain(state, request)) };
  };
  return [timeWith(8), timeWith(7)];
}

const path = argumentPath();
const report = path
  ? timeFleet(JSON.parse(readFileSync(path, 'utf8')))
  : {
      ...timeFleet(generateFleet(1000)),
      scaling: [2500, 5000, 10_000].map((hosts) => timeFleet(generateFleet(hosts))),
      wideGuest: timeWideGuest(),
    };
console.log(JSON.stringify(report));
