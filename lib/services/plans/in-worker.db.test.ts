import { expect, test } from 'vitest';
import { range } from '@/lib/model/collections';
import { planRequestSchema } from '@/lib/planner/review/request';
import { host } from '@/test/builders';
import { fragmented } from '@/test/fragmented';
import { useRuntime } from '@/test/services';
import { searchAsked, searchStanding } from './in-worker';

useRuntime();

const BRIEF = {
  waitingVmIds: ['big'],
  heldVmIds: [],
  coolingVmIds: [],
  coolingHosts: [],
  fillingFlavors: [],
  avoidHosts: [],
  cloudChoosesCells: false,
  previousSteps: {},
};

test('on a large cluster the standing search gives way to one that someone waits for', async () => {
  const scene = fragmented(4).toSnapshot();
  const closed = host('closed', { status: 'maintenance' });
  const more = range(0, 5000).map((number) => ({ ...closed, name: `closed-${number}` }));
  const large = { ...scene, hosts: [...scene.hosts, ...more] };
  const request = planRequestSchema.parse({ goal: { kind: 'make-room', vmIds: ['big'] } });

  const begunBefore = searchStanding(large, BRIEF);
  const asked = searchAsked(large, { kind: 'request', request, askedAtMs: Date.now() }, {});
  expect(await searchStanding(large, BRIEF)).toBeNull();
  expect(await begunBefore).toBeNull();
  expect((await asked).result.steps.at(-1)).toMatchObject({ kind: 'start', vmId: 'big' });
  expect((await searchStanding(large, BRIEF)).starts).not.toBeNull();
});
