import { onTestFinished } from 'vitest';
import { ovirtCloud } from '@/lib/drivers/ovirt/ovirt-cloud';
import { IMPATIENT, named, stateFrom } from '../drivers';
import { startOvirtEngine } from '.';

/** Starts a stand-in and a driver for it, which end with the test. */
export async function connect(options = {}, changes = {}) {
  const server = await startOvirtEngine(options);
  const cloud = ovirtCloud({ ...server.access, ...changes }, IMPATIENT);
  onTestFinished(() => Promise.all([cloud.close(), server.close()]));
  const vm = async (name) => named((await cloud.read(null)).vms, name);
  const actions = () => server.requests.filter(({ method, body }) => method === 'POST' && body);
  return { ...server, cloud, vm, actions };
}

export async function read(options) {
  const picture = await (await connect(options)).cloud.read(null);
  const vm = (name) => named(picture.vms, name);
  return { ...picture, state: stateFrom(picture, 'ovirt'), vm, said: picture.notes.join('\n') };
}
