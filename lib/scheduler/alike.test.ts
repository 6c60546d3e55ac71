import { describe, expect, it } from 'vitest';
import { cluster, flavor, host, pinned, pinnedHost, vm } from '@/test/builders';
import { alikeLookup } from './alike';
import { FILTERS } from './filters';
import { requestFor } from './request';

const metadata = {
  filter_tenant_id: 'red, f00d',
  filter_tenant_id_2: 'x,y',
  availability_zone: 'a',
};
const state = cluster([pinnedHost('a'), host('b')], {
  projects: [{ name: 'default' }, { name: 'blue', cloudId: 'f00d' }],
  aggregates: [{ name: 'kept', hosts: ['a'], metadata }],
});
const vmWith = (fields) => ({ ...vm('one', flavor(2, 2)), ...fields });

describe('the key', () => {
  const keyOf = alikeLookup(state);

  it.each([
    { id: 'other', name: 'other' },
    { flavor: structuredClone(flavor(2, 2)) },
    { project: 'named-by-no-aggregate' },
    { group: 'web', movable: false, publicIp: false },
    { presumedZone: 'a', mayLeaveZone: true },
  ])('is the same with %j', (fields) => {
    expect(keyOf(vmWith(fields))).toBe(keyOf(vmWith({})));
  });

  it.each([
    { flavor: flavor(2, 4) },
    { imageProperties: { hw_cpu_policy: 'dedicated' } },
    { state: 'running', placement: { host: 'b', cells: [] } },
    { highlyAvailable: true },
    { priority: 'low' },
    { project: 'red' },
    { project: 'blue' },
    { project: 'x,y' },
    { project: '' },
    { zone: 'a' },
    { presumedZone: 'a' },
    { hostAffinity: { rule: 'must', hosts: ['a'] } },
  ])('differs with %j', (fields) => {
    expect(keyOf(vmWith(fields))).not.toBe(keyOf(vmWith({})));
  });
});

/** What of a request, and of its VM, each part of the key stands for. */
const FIELDS = {
  requirements: ['shape', 'pci', 'flavor'],
  source: ['sourceHost', 'comesFrom', 'isLive', 'id', 'guestCpuModel'],
  image: ['imageProperties', 'bootsFromVolume'],
  arrival: ['sourceHost', 'highlyAvailable'],
  priority: ['priority'],
  project: ['project'],
  zone: ['zone'],
  presumedZone: ['zone', 'presumedZone', 'mayLeaveZone'],
  hostAffinity: ['hostAffinity'],
  disks: ['disks', 'domain', 'mayCopyDisks', 'sourceHost', 'isLive'],
};

/** No solver compiles these. Each step is checked against them. */
const UNCOMPILED = ['other-host', 'held-room', 'page-size'];
const compiled = FILTERS.filter(({ kind, clusterWide }) =>
  kind === 'additive' ? !clusterWide : kind === 'eligibility',
).filter(({ id }) => !UNCOMPILED.includes(id));

// Solvers ask a rule about one VM and take the answer for others, so a bound would be false.
it.each(compiled)('$id reads no more of a VM than it declares', (filter) => {
  const read = new Set();
  const watched = (object) =>
    new Proxy(object, {
      get(target, field) {
        read.add(field);
        return target[field];
      },
    });
  const hostAffinity = { rule: 'must', hosts: ['a'] };
  for (const fields of [
    { presumedZone: 'a' },
    { disks: { toCopy: 1, isTiedWhenOff: true, barred: [] } },
    { state: 'running', placement: { host: 'b', cells: [] } },
    { flavor: pinned(2), priority: 'high', project: 'red', zone: 'a', hostAffinity },
  ]) {
    const request = requestFor(state, vmWith(fields));
    const check = filter.prepare(watched({ ...request, vm: watched(request.vm) }), state);
    for (const each of state.hosts) check?.(each);
  }
  const part = filter.kind === 'additive' ? 'requirements' : (filter.reads ?? 'requirements');
  expect(['vm', ...FIELDS[part]]).toEqual(expect.arrayContaining([...read]));
});
