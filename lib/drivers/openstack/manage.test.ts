import { describe, expect, it, onTestFinished } from 'vitest';
import { flavor } from '@/test/builders';
import { named } from '@/test/drivers';
import { startLocalServer } from '@/test/local-server';
import { useLab } from '@/test/openstack-tapes';
import { otherClient } from '@/test/openstack-tapes/actors';

const lab = await useLab('manage');
const nova = otherClient(lab);
const cloud = lab.connect();
const { catalog } = cloud;

const WRITES = /^(POST|PUT|DELETE) \/compute/;

/** Servers play no part here, and would lengthen the tape. */
function hideServers() {
  lab.answer(/servers\/detail/, () => ({ body: { servers: [] } }));
}

async function read() {
  hideServers();
  return cloud.read(null);
}

const statusOf = async (host) => named((await read()).hosts, host).status;

async function withWebhook(status) {
  const hook = await startLocalServer(() => ({ status }));
  onTestFinished(hook.close);
  const powerWebhook = `${hook.url.replace('//', '//ops:s%40fe@')}/power?key=hush`;
  return { hook, hooked: lab.connect({ powerWebhook }) };
}

describe('the status of a host', () => {
  it('reads maintenance back', async () => {
    await cloud.setHostStatus('cmp-05', 'maintenance');
    expect(await statusOf('cmp-05')).toBe('maintenance');
    await cloud.setHostStatus('cmp-05', 'enabled');
    expect(await statusOf('cmp-05')).toBe('enabled');
  });

  it('leaves alone a host that someone else disabled', async () => {
    const path = `/os-services/${(await nova.get('/os-services', { host: 'cmp-06' })).services[0].id}`;
    await nova.send('PUT', path, { status: 'disabled', disabled_reason: 'Bad DIMM' });
    for (const wanted of ['enabled', 'maintenance', 'standby']) {
      expect(await cloud.setHostStatus('cmp-06', wanted)).toBe('disabled');
    }
    expect(lab.sent(WRITES)).toHaveLength(1);
    await nova.send('PUT', path, { status: 'enabled' });
  });

  it('never switches off a host that runs servers', async () => {
    const { hook, hooked } = await withWebhook(200);
    await expect(hooked.setHostStatus('cmp-06', 'standby')).rejects.toThrow('still has servers');
    expect(hook.requests).toEqual([]);
    expect(await statusOf('cmp-06')).toBe('enabled');
  });

  it('tells the webhook to switch an empty host off and on', async () => {
    hideServers();
    const { hook, hooked } = await withWebhook(200);
    expect(await hooked.setHostStatus('cmp-06', 'standby')).toBe('standby');
    expect(await statusOf('cmp-06')).toBe('standby');
    expect(await hooked.setHostStatus('cmp-06', 'enabled')).toBe('enabled');
    expect(hook.requests.map(({ body }) => body)).toEqual([
      { host: 'cmp-06', power: 'off' },
      { host: 'cmp-06', power: 'on' },
    ]);
    const [{ url, headers }] = hook.requests;
    expect(url.search).toBe('?key=hush');
    expect(headers.authorization).toBe(`Basic ${btoa('ops:s@fe')}`);
    expect(headers['x-auth-token']).toBeUndefined();
  });

  it.each([
    [403, 'The power webhook refused (HTTP 403).', 'enabled'],
    [500, 'The power webhook failed (HTTP 500).', 'standby'],
  ])('after a webhook answers %i, is enabled only if surely on', async (status, message, left) => {
    hideServers();
    const { hooked } = await withWebhook(status);
    await expect(hooked.setHostStatus('cmp-06', 'standby')).rejects.toMatchObject({ message });
    expect(await statusOf('cmp-06')).toBe(left);
    await cloud.setHostStatus('cmp-06', 'enabled');
  });
});

describe('the catalog', () => {
  const specs = { 'hw:cpu_priority': 'low', 'hw:numa_nodes': '1' };
  const spot = flavor(2, 4, specs, {
    name: 'spot.2',
    class: 'spot',
    diskGiB: 10,
    projects: ['web'],
  });

  it('creates a private flavor with a priority, and repeats nothing', async () => {
    await catalog.saveFlavor(spot);
    const writes = lab.sent(WRITES).length;
    await catalog.saveFlavor(spot);
    expect(lab.sent(WRITES)).toHaveLength(writes);
    expect(named((await read()).flavors, 'spot.2')).toEqual({
      ...spot,
      cloudId: expect.any(String),
    });
  });

  it('changes extra specs and access, but no size', async () => {
    const edited = { ...spot, extraSpecs: { 'quota:cpu_shares': '512' }, projects: ['telco'] };
    await catalog.saveFlavor(edited);
    expect(named((await read()).flavors, 'spot.2')).toEqual({
      ...edited,
      cloudId: expect.any(String),
    });
    await expect(catalog.saveFlavor({ ...edited, vcpus: 4 })).rejects.toThrow(
      'cannot change the vCPUs',
    );
  });

  it('leaves no flavor behind once deleted, or when Nova refuses its specs', async () => {
    await catalog.deleteFlavor(spot);
    await catalog.deleteFlavor(spot);
    const bad = flavor(1, 1, { 'hw:no_such_spec': '1' }, { name: 'bad' });
    await expect(catalog.saveFlavor(bad)).rejects.toThrow('hw:no_such_spec');
    expect((await read()).flavors).toHaveLength(17);
  });

  it('changes only the named members of an aggregate', async () => {
    const change = { add: ['cmp-03'], remove: ['cmp-06'] };
    await catalog.changeMembers({ name: 'general' }, change);
    await catalog.changeMembers({ name: 'general' }, change);
    expect(named((await read()).aggregates, 'general').hosts).toEqual(['cmp-03', 'cmp-05']);
    await catalog.changeMembers({ name: 'general' }, { add: change.remove, remove: change.add });
  });
});
