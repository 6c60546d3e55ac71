import { randomUUID } from 'node:crypto';
import { isOwnName } from '@/lib/model/enforcement';

export const withProvider = (host) => ({ ...host, provider: { id: randomUUID() } });

/** Changes a snapshot's lists as the next read of Nova and Placement would show them. */
export function applyTo(world, change) {
  const host = world.hosts.find(({ name }) => name === change.host);
  const replace = (list, item, parts) => {
    world[list] = world[list].map((each) => (each === item ? { ...item, ...parts } : each));
  };
  const without = (record, isGone) =>
    Object.fromEntries(Object.entries(record).filter(([key, value]) => !isGone(key, value)));

  if (change.kind === 'inventory') {
    const inventories = { ...host.provider.own, [change.resourceClass]: change.after };
    const own = without(inventories, (_name, inventory) => inventory === null);
    const free = Object.entries(own).map(([name, { total, reserved }]) => [name, total - reserved]);
    replace('hosts', host, {
      provider: { id: host.provider.id, own },
      resources: { ...without(host.resources, isOwnName), ...Object.fromEntries(free) },
    });
  }
  if (change.kind === 'traits') replace('hosts', host, { traits: [...change.kept, ...change.add] });
  if (change.kind === 'ratio') replace('hosts', host, { [change.ratio]: change.after });
  if (change.kind === 'specs') {
    const flavor = world.flavors.find(({ name }) => name === change.flavor);
    const set = Object.fromEntries(change.specs.map(({ key, after }) => [key, after]));
    const extraSpecs = without({ ...flavor.extraSpecs, ...set }, (_key, value) => value === null);
    replace('flavors', flavor, { extraSpecs });
  }
  if (change.kind.endsWith('aggregate')) {
    const { name, metadata, hosts } = change;
    world.aggregates = world.aggregates.filter((each) => each.name !== name);
    if (change.kind === 'add-aggregate') world.aggregates.push({ name, metadata, hosts });
  }
}
