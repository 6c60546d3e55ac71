import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { XMLParser } from 'fast-xml-parser';
import { expect, it, onTestFinished } from 'vitest';
import { ovirtCloud } from '@/lib/drivers/ovirt/ovirt-cloud';
import { presetOf } from '@/lib/scheduler/presets';
import { named, stateFrom } from '../drivers';
import { startOvirtEngine } from '../ovirt-engine';

const samples = join(process.env.HEADROOM_SHARED_DIR ?? '../shared', 'samples', 'ovirt');
const textOf = (name) => readFileSync(join(samples, name), 'utf8');
const recorded = (kind) => JSON.parse(textOf(`${kind}s.derived.json`))[kind];

/** Some replies were recorded only as XML, whose elements have the names of the JSON's keys. */
function fromXml(name, root) {
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '',
    parseTagValue: false,
    isArray: (tag) => ['statistic', 'value', 'affinity_group'].includes(tag),
  });
  return parser.parse(textOf(name))[root];
}

async function readRecorded(cluster, replies = () => ({})) {
  const [clusters, hosts, vms] = ['cluster', 'host', 'vm'].map(recorded);
  const ids = { cluster: named(clusters, cluster).id, host: named(hosts, 'bodh2').id };
  const server = await startOvirtEngine({
    clusters,
    hosts,
    vms,
    groups: [],
    replies: replies(ids, vms),
  });
  const cloud = ovirtCloud({ ...server.access, cluster });
  onTestFinished(() => Promise.all([cloud.close(), server.close()]));
  return cloud.read(null);
}

it("reads a real engine's hosts, VMs and statistics", async () => {
  const picture = await readRecorded('newd1_cluster', ({ host }) => ({
    [`/hosts/${host}/statistics`]: fromXml('host-statistics.xml', 'statistics'),
  }));
  const state = stateFrom(picture, 'ovirt');
  const { total, capacity, used, sample } = state.host('bodh2');
  expect(state.host('bodh1').spec.status).toBe('down');
  expect(total).toMatchObject({ sharedVcpus: 8, memoryMiB: 15_883 });
  expect(used).toMatchObject({ vms: 4, sharedVcpus: 6, memoryMiB: 14_240 });
  expect(capacity.memoryMiB - used.memoryMiB - used.overheadMiB).toBe(635_437_056 / 1024 ** 2);
  expect(sample.memoryUsedMiB).toBe(10_642);
  expect(named(picture.vms, 'cfme2').flavor.name).toBe('3cpu-8096mib');
  expect(named(picture.vms, 'vmski1')).toMatchObject({ state: 'stopped', placement: null });
  expect(named(picture.vms, 'vm_test_28').hostAffinity).toEqual({
    rule: 'should',
    hosts: ['bodh1'],
  });
  expect(presetOf(picture.policy).id).toBe('ovirt-none');
});

it('reads an empty cluster', async () => {
  expect(await readRecorded('Default')).toMatchObject({ hosts: [], vms: [] });
});

it('reads affinity groups in their old spelling', async () => {
  const listed = fromXml('affinity-groups-old.xml', 'affinity_groups');
  const { groups, vms } = await readRecorded('newd1_cluster', ({ cluster }, members) => {
    const path = `/clusters/${cluster}/affinitygroups`;
    const lists = listed.affinity_group.map(({ id }, index) => [
      `${path}/${id}/vms`,
      { vm: [members[index]] },
    ]);
    return { [path]: listed, ...Object.fromEntries(lists) };
  });
  expect(groups).toMatchObject([
    { name: 'test2_ag', policy: 'affinity' },
    { name: 'test1_ag', policy: 'soft-affinity' },
  ]);
  expect(vms.slice(0, 3).map(({ group }) => group)).toEqual(['test2_ag', 'test1_ag', null]);
});
