import { expect, test } from 'vitest';
import { hostSchema } from '@/lib/model/host';
import { layoutFromTotals } from '@/lib/model/partly-known';
import { cluster, fill, flavor, GIB, host, pinned, start } from '@/test/builders';
import { answerFor } from './allocation/flavor-answers';
import { forecastOf } from './forecast/forecast';
import { scopesOf } from './forecast/scopes';
import { describeForecast, describeRoom } from './forecast/words';
import { capacityReport } from './report';
import { describeLimits, describeSlots } from './report-words';

const TODAY = '2026-06-01';
const roomOf = (state) => capacityReport(state).flavors[0];
const forecastFor = (state) =>
  forecastOf([
    {
      scopes: scopesOf(state).map(({ figures }) => figures),
      at: new Date(TODAY),
      source: 'recorded',
    },
  ]);

test('an unpinned high-priority flavor has its slots where priority is not enforced', () => {
  const high = flavor(2, 4, { 'hw:cpu_priority': 'high' });
  const cloud = (priorityEnforced) =>
    cluster([host('a', { ramRatio: 1.5 })], { flavors: [high], settings: { priorityEnforced } });
  expect(roomOf(cloud(false))).toMatchObject({ slots: 16, problem: null });
  expect(fill(cloud(false), high)).toHaveLength(16);
  expect(answerFor(cloud(false), 'default', high, TODAY).answer).toBe('can-start');
  expect(roomOf(cloud(true))).toMatchObject({
    slots: 0,
    problem: expect.stringContaining('needs'),
  });
  expect(answerFor(cloud(true), 'default', high, TODAY).answer).toBe('cannot-boot');
});

test('a retired flavor has no slots, and says why', () => {
  const room = roomOf(cluster([host('a')], { flavors: [flavor(2, 1, {}, { retired: true })] }));
  expect(room.slots).toBe(0);
  expect(describeLimits(room)).toBe('It cannot be created. s2.1 is retired.');
});

test('a project that has ended is told so, from the day after', () => {
  const state = cluster([host('a')], { projects: [{ name: 'old', endsOn: TODAY }] });
  expect(answerFor(state, 'old', flavor(1), TODAY).answer).toBe('can-start');
  expect(answerFor(state, 'old', flavor(1), '2026-06-02').answer).toBe('project-ended');
});

test('a flavor that fits only on kept hosts has not run out, for the report either', () => {
  const state = cluster([host('kept', { cpuRatio: 1 }), host('open', { cpuRatio: 1 })], {
    flavors: [flavor(8)],
    projects: [{ name: 'default' }, { name: 'telco' }],
    aggregates: [{ name: 'kept', hosts: ['kept'], metadata: { filter_tenant_id: 'telco' } }],
  });
  start(state, flavor(1), { on: 'open' });
  expect(describeSlots(roomOf(state))).toBe('1 for telco');
  expect(describeForecast(forecastFor(state))).toMatch(/^Only hosts that are kept .* s8\.1\./);
});

test('room on hosts that are kept for a project is shown with its name', () => {
  const state = cluster([host('a', { cpuRatio: 1 })], {
    flavors: [flavor(4, 1, {}, { class: 'nfv' })],
    projects: [{ name: 'telco', cloudId: 'id-1' }],
    aggregates: [{ name: 'kept', hosts: ['a'], metadata: { filter_tenant_id: 'id-1' } }],
  });
  expect(describeSlots(roomOf(state))).toBe('2 for telco');
  const scope = forecastFor(state).scopes.find(({ kind }) => kind === 'flavor');
  expect(describeForecast(forecastFor(state))).not.toContain('no room');
  expect(scope.pools.map((pool) => describeRoom(scope, pool))).toEqual([
    '8 for telco',
    '64 GiB for telco',
  ]);
});

test('room that cannot be counted is not called none', () => {
  const layout = layoutFromTotals({ dedicatedCpus: 8, sharedCpus: 0, memoryMiB: 64 * GIB });
  const state = cluster([hostSchema.parse({ name: 'a', ...layout })], { flavors: [pinned(2)] });
  expect(describeForecast(forecastFor(state))).toMatch(/^Too little is known/);
  expect(answerFor(state, 'default', pinned(2), TODAY).answer).toBe('cannot-tell');
});
