import { describe, expect, it } from 'vitest';
import { affinityGroup, engineCluster } from '@/test/ovirt-engine';
import { read } from '@/test/ovirt-engine/connect';

describe('affinity', () => {
  const rulesFor = (...rules) =>
    rules.map(([toHosts, ...hosts], index) =>
      affinityGroup(`rule-${index}`, { toHosts, hosts, vms: ['db-1'] }),
    );

  it.each([
    [
      [
        ['must-not', 'ovh-2'],
        ['must-not', 'ovh-3'],
      ],
      { rule: 'must-not', hosts: ['ovh-2', 'ovh-3'] },
    ],
    [
      [
        ['must', 'ovh-1', 'ovh-2'],
        ['must', 'ovh-1', 'ovh-3'],
      ],
      { rule: 'must', hosts: ['ovh-1'] },
    ],
    [
      [
        ['must', 'ovh-1', 'ovh-2'],
        ['must-not', 'ovh-2'],
      ],
      { rule: 'must', hosts: ['ovh-1'] },
    ],
    [
      [
        ['should', 'ovh-2'],
        ['must-not', 'ovh-3'],
      ],
      { rule: 'must-not', hosts: ['ovh-3'] },
    ],
    [
      [
        ['should', 'ovh-2'],
        ['should', 'ovh-3'],
      ],
      { rule: 'should', hosts: ['ovh-2', 'ovh-3'] },
    ],
    [[['must']], null],
  ])('merges %j', async (rules, hostAffinity) => {
    expect((await read({ groups: rulesFor(...rules) })).vm('db-1')).toMatchObject({
      hostAffinity,
      movable: true,
    });
  });

  it('does not move a VM whose rules contradict each other', async () => {
    const { vm } = await read({ groups: rulesFor(['must', 'ovh-1'], ['must', 'ovh-2']) });
    expect(vm('db-1')).toMatchObject({ hostAffinity: null, movable: false });
  });

  it('fixes every member of a hard group that it has to drop', async () => {
    const groups = [
      affinityGroup('a-soft', { amongVms: 'should', vms: ['web-1', 'cache-1'] }),
      affinityGroup('b-minor', { amongVms: 'must-not', vms: ['web-2', 'db-1'] }),
      affinityGroup('c-major', { amongVms: 'must-not', vms: ['web-1', 'web-2'], priority: 5 }),
    ];
    const picture = await read({ groups });
    expect(picture.groups).toMatchObject([{ name: 'c-major', policy: 'anti-affinity' }]);
    expect(picture.vms.filter((vm) => !vm.movable).map(({ name }) => name)).toEqual([
      'web-2',
      'db-1',
    ]);
    expect(picture.said).toMatch(/a-soft.*b-minor/s);
  });

  it('resolves labels, which are rules in themselves only on old clusters', async () => {
    const labels = [
      {
        id: 'gold',
        name: 'gold',
        has_implicit_affinity_group: 'true',
        vms: ['vm-db-1'],
        hosts: ['host-ovh-1'],
      },
    ];
    const gold = { affinity_label: [{ id: 'gold' }] };
    const groups = [affinityGroup('g', { toHosts: 'should', vm_labels: gold, host_labels: gold })];
    expect((await read({ labels, groups })).vm('db-1').hostAffinity).toEqual({
      rule: 'should',
      hosts: ['ovh-1'],
    });
    const clusters = [engineCluster('main', { version: { major: '4', minor: '3' } })];
    expect((await read({ labels, clusters })).vm('db-1').hostAffinity).toEqual({
      rule: 'must',
      hosts: ['ovh-1'],
    });
  });
});
