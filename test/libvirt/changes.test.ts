import { afterAll, beforeEach, expect, test } from 'vitest';
import { describeVcpus } from '@/lib/model/vm';
import { runtime } from '@/lib/platform/runtime';
import { changeCluster } from '@/lib/services/store/cluster-change';
import { migrateVm } from '@/lib/services/vms/move';
import { resizeVm } from '@/lib/services/vms/resize';
import { pinned } from '../builders';
import { clearLab, define, IMAGES, on } from '../labs/kvm';
import { hostsIn, plannedRun } from '../maintenance';
import { alterVm } from '../plans';
import { ADMIN, operationsIn, useRuntime } from '../services';
import { connectLab } from './site';

useRuntime();
beforeEach(clearLab);
afterAll(clearLab);

const MOVE = { from: 'kvm-01', to: 'kvm-02' };

test('a local disk is copied with consent and over no file, and a cut link ends in the true state', async () => {
  const file = `${IMAGES}/test-data.img`;
  await on('kvm-01', `head -c 24M /dev/urandom >${file}`);
  const disk = `<disk type='file' device='disk'><source file='${file}'/><target dev='vdb' bus='virtio'/></disk>`;
  const id = await define('kvm-01', 'local', { disk });
  await on('kvm-01', `virsh -q 'start ${id}; migrate-setspeed ${id} 1'`);
  const site = await connectLab();
  const move = () => migrateVm(ADMIN, site.name, id, MOVE);
  const refusal = async () => (await move().catch((error) => error)).details.join();
  expect(await refusal()).toContain('It has a local disk');
  await alterVm(site.name, id, { mayCopyDisks: true });

  const isCopying = async () => Number(await on('kvm-02', `stat -c %b ${file} || echo 0`)) > 2048;
  const { id: operationId } = await site.follow(move(), isCopying);
  await on('kvm-02', 'ip link set eth1 down');
  // The source waits on its dead connection for as long as TCP does, unless the link returns.
  const isGivenUp = async () => (await on('kvm-02', 'virsh -q list --all --uuid')) === '';
  expect((await site.follow(operationId, isGivenUp)).state).not.toBe('succeeded');
  await on('kvm-02', 'ip link set eth1 up');
  expect(await site.follow(operationId)).toMatchObject({
    state: 'failed',
    error: expect.stringContaining('local is running on kvm-01'),
  });

  expect(await on('kvm-01', `virsh -q domstate ${id}`)).toBe('running');
  expect(await isGivenUp()).toBe(true);

  await site.sync();
  expect(await refusal()).toContain('never overwrites');
  await on('kvm-02', `rm ${file}`);
  await on('kvm-01', `virsh -q migrate-setspeed ${id} 1000`);
  await site.sync();
  await site.succeed(move());
  expect(await on('kvm-02', `md5sum ${file}`)).toBe(await on('kvm-01', `md5sum ${file}`));
});

test('vCPUs are plugged in up to the most, and beyond that the guest restarts', async () => {
  const id = await define('kvm-01', 'growing', {
    vcpu: "<vcpu current='1'>2</vcpu>",
    more: "<cputune><vcpupin vcpu='0' cpuset='3'/></cputune><cpu><topology sockets='1' cores='2' threads='1'/></cpu>",
  });
  await on('kvm-01', `virsh -q start ${id}`);
  const site = await connectLab({ dedicatedSet: '1-3', sharedSet: '4-7' });
  const flavors = [2, 3].map((vcpus) => pinned(vcpus, 1, {}, { name: `p${vcpus}`, memoryMiB: 32 }));
  await changeCluster(ADMIN, 'configure', { name: site.name }, (change) =>
    change.saveItems('flavors', flavors),
  );
  expect(describeVcpus(await site.vm(id))).toBe('1 vCPU of at most 2');
  const runId = () => on('kvm-01', `virsh -q domid ${id}`);
  const before = await runId();

  const { error: note } = await site.succeed(resizeVm(ADMIN, site.name, id, { flavor: 'p2' }));
  expect(note).toContain('no agent');
  expect([await site.checkedPins(id), await runId()]).toEqual(['2-3', before]);
  expect(await on('kvm-01', `virsh -q vcpucount --config --active ${id}`)).toBe('2');

  await site.succeed(resizeVm(ADMIN, site.name, id, { flavor: 'p3' }));
  expect(await site.checkedPins(id)).toBe('1-3');
  expect(await runId()).not.toBe(before);
  await site.sync();
  expect(await site.vm(id)).toMatchObject({ flavor: { name: 'p3' }, claim: null });
});

test('a VM with a local disk that two hosts define is not started', async () => {
  const file = `${IMAGES}/test-data.img`;
  const disk = `<disk type='file' device='disk'><source file='${file}'/><target dev='vdb' bus='virtio'/></disk>`;
  const id = await define('kvm-01', 'twin', { disk });
  const site = await connectLab();
  const xml = Buffer.from(await on('kvm-01', `virsh -q dumpxml ${id}`)).toString('base64');
  await on('kvm-02', `echo ${xml} | base64 -d | virsh -q define /dev/stdin`);
  await expect(site.start(id)).rejects.toThrow('which host has its latest disks');
  await site.sync();
  await expect(site.start(id)).rejects.toThrow('defined on several hosts');
});

test('a maintenance run hands a host over empty, and returns it to service', async () => {
  const id = await define('kvm-01', 'shares', { more: '<cputune><shares>300</shares></cputune>' });
  await on('kvm-01', `virsh -q start ${id}`);
  const site = await connectLab();
  async function work() {
    const where = { cluster: { name: site.name } };
    const { readAfter } = await runtime().db.maintenanceRun.findFirstOrThrow({ where });
    const { wanted } = await runtime().db.connection.findFirstOrThrow({ where });
    const isReadDue = readAfter !== null || wanted !== null;
    const unfinished = await operationsIn(site.name, { finishedAt: null });
    for (const operation of unfinished) await site.succeed(operation.id);
    if (isReadDue) await site.sync();
    return unfinished.length > 0 || isReadDue;
  }
  const run = await plannedRun(site.name, { hosts: ['kvm-01'] }, { work });
  expect(hostsIn(await run.start(), 'handed-over')).toEqual(['kvm-01']);
  expect(await on('kvm-01', 'virsh -q list --all --uuid')).toBe('');
  expect((await site.vm(id)).domain.shares).toBe(300);
  expect((await run.done('kvm-01')).state).toBe('done');
  await site.sync();
  expect((await site.state()).host('kvm-01').spec.status).toBe('enabled');
});
