import { describe, expect, test } from 'vitest';
import { quotaSchema } from '@/lib/model/cluster';
import { hostSchema } from '@/lib/model/host';
import { layoutFromTotals } from '@/lib/model/partly-known';
import { PROPOSED_FLAVORS } from '@/lib/model/proposed-flavors';
import { cluster, flavor, GIB, host, pinned, pinnedHost } from '@/test/builders';
import { classRoom } from './class-room';
import { judgeClass, judgeRequest } from './class-room-words';

const project = (name, quota) => ({ name, quota: quotaSchema.parse(quota), classes: ['compute'] });
const LARGE = { vms: 8, vcpus: 128, memoryMiB: 512 * GIB };

function proposedOn(hosts, size = { cpus: 16, gib: 48 }) {
  const list = Array.from({ length: hosts }, (_, index) =>
    host(`h${index}`, { ...size, cgroupVersion: 1 }),
  );
  return cluster(list, { flavors: PROPOSED_FLAVORS });
}

const roomFor = (state, quota, name = 'standard', others = []) =>
  classRoom(state, name, others, project('asker', quota));

test('8 VMs of 128 vCPUs and 512 GiB fit two hosts of 48 GiB only in part', () => {
  const state = proposedOn(2);
  const rooms = ['compute', 'standard'].map((name) => roomFor(state, LARGE, name));
  expect(rooms[1]).toMatchObject({
    asked: LARGE,
    fits: { vms: 8, vcpus: 32, memoryMiB: 96 * GIB },
  });
  expect(judgeRequest(rooms)).toEqual({
    isGood: false,
    words: expect.stringMatching(/^Not in full\. .* compute and standard/),
    details: [
      'compute has room for 8 of 8 VMs, 32 of 128 vCPUs and 83.2 GiB of 332.8 GiB.',
      'standard has room for 8 of 8 VMs, 32 of 128 vCPUs and 96 GiB of 512 GiB.',
    ],
  });
});

test('the same request fits hosts that can hold it', () => {
  const room = roomFor(proposedOn(4, { cpus: 32, gib: 128 }), LARGE);
  expect(judgeRequest([room])).toMatchObject({ isGood: true, details: [] });
});

test('a request without limits never fits in full', () => {
  const room = roomFor(proposedOn(50), {});
  expect(judgeClass(room, true).words).toBe('Only in part');
  expect(judgeRequest([room]).words).toContain('Not in full. The request sets no limit');
});

test('room in pieces too small for the VMs that the quota allows does not count', () => {
  const room = roomFor(proposedOn(50, { cpus: 4, gib: 16 }), LARGE);
  expect(room.fits).toMatchObject({ vcpus: 32 });
});

test('quota that no flavor can use up is not asked for', () => {
  const state = cluster([host('a', { cpus: 16, cpuRatio: 1 })], { flavors: [flavor(16)] });
  expect(judgeRequest([roomFor(state, { vcpus: 20 })]).isGood).toBe(true);
});

test("another project's few large VMs count by their size", () => {
  const room = roomFor(proposedOn(2), { vms: 1 }, 'standard', [project('rival', LARGE)]);
  expect(judgeClass(room, true).words).toBe('None left');
  expect(judgeRequest([room]).details).toEqual([
    'standard has no room, beyond what other projects were promised.',
  ]);
});

describe('quota that another project can spend only in another class', () => {
  const granted = pinned(4, 1, {}, { name: 'granted', class: 'compute' });
  const rival = { ...project('rival', { vcpus: 100 }), classes: [] };
  const outlookBeside = (hosts, open) => {
    const state = cluster(hosts, { flavors: [granted, open] });
    const room = roomFor(state, { vcpus: 8 }, 'compute', [rival]);
    return { ...room.best, answer: judgeClass(room, true).words };
  };

  test('counts where the classes share hosts', () => {
    expect(outlookBeside([pinnedHost('a')], pinned(2))).toMatchObject({
      slots: 2,
      promised: 2,
      answer: 'None left',
    });
  });

  test('takes only the slots on the hosts that they share', () => {
    const hosts = [pinnedHost('a', { traits: ['CUSTOM_OPEN'] }), pinnedHost('b')];
    const open = pinned(2, 1, { 'trait:CUSTOM_OPEN': 'required' });
    expect(outlookBeside(hosts, open)).toMatchObject({ slots: 4, promised: 2, answer: 'Fits' });
  });

  test('does not count where they share none', () => {
    expect(outlookBeside([pinnedHost('a'), host('small', { cpus: 2 })], flavor(2))).toMatchObject({
      promised: 0,
      answer: 'Fits',
    });
  });
});

test('hosts of unknown layout leave a pinned class open', () => {
  const layout = layoutFromTotals({ dedicatedCpus: 8, sharedCpus: 0, memoryMiB: 64 * GIB });
  const state = cluster([hostSchema.parse({ name: 'a', ...layout })], { flavors: [pinned(2)] });
  const room = roomFor(state, { vcpus: 4 });
  expect(judgeClass(room, true).words).toBe('Cannot tell');
  expect(judgeRequest([room]).words).toMatch(/^Cannot tell/);
});

test('a filter that only Nova has leaves the answer open only if the room rests on its flavor', () => {
  const gpu = flavor(2, 1, { 'pci_passthrough:alias': 'gpu:1' }, { name: 'gpu' });
  const settings = { unmodelledFilters: ['PciPassthroughFilter'] };
  const answerWith = (flavors) =>
    judgeClass(roomFor(cluster([host('a')], { flavors, settings }), { vcpus: 4 }), true).words;
  expect([answerWith([gpu]), answerWith([gpu, flavor(2)])]).toEqual(['Cannot tell', 'Fits']);
});
