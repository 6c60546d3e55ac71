import { itemAt } from '@/lib/model/collections';
import { type HeadroomError, invalid } from '@/lib/model/errors';
import type { Host } from '@/lib/model/host';
import { hasKnownLayout } from '@/lib/model/partly-known';
import { requirementsOf } from '@/lib/model/requirements';
import type { Shape } from '@/lib/model/shape';
import type { Snapshot } from '@/lib/model/snapshot';
import { type Claim, heldCpus, type Placement, sizedAt, type Vm } from '@/lib/model/vm';
import { count } from '@/lib/model/words';
import { mapItems, within } from '../problems';

interface Known {
  hosts: Map<string, Host>;
  projects: Map<string, unknown>;
  groups: Map<string, unknown>;
}

/**
 * Refuses only what cannot be represented. Data that breaks a placement rule, such as two VMs on
 * one CPU, passes: clouds do report it, and it is shown as a finding.
 */
export function checkSnapshot(snapshot: Snapshot): void {
  const known: Known = {
    hosts: indexUnique('hosts', snapshot.hosts, 'name'),
    projects: indexUnique('projects', snapshot.projects, 'name'),
    groups: indexUnique('groups', snapshot.groups, 'name'),
  };
  indexUnique('aggregates', snapshot.aggregates, 'name');
  indexUnique('flavors', snapshot.flavors, 'name');
  indexUnique('vms', snapshot.vms, 'id');
  indexUnique('usage', snapshot.usage, 'host');

  mapItems('aggregates', snapshot.aggregates, ({ hosts }) => checkMembers(hosts, known));
  mapItems('vms', snapshot.vms, (vm) => checkVm(vm, known));
  mapItems('usage', snapshot.usage, ({ host }) => {
    if (!known.hosts.has(host)) throw missingReference('host', 'host', host);
  });
}

export function missingReference(field: string, kind: string, name: string): HeadroomError {
  return fieldError(field, `The file has no ${kind} named "${name}".`);
}

function fieldError(field: string, problem: string): HeadroomError {
  return invalid(`${field}: ${problem}`, field);
}

function indexUnique<Key extends string, Item extends Record<Key, string>>(
  list: string,
  items: Item[],
  key: Key,
): Map<string, Item> {
  const index = new Map<string, Item>();
  mapItems(list, items, (item) => {
    const earlier = index.get(item[key]);
    if (earlier) throw fieldError(key, `${list}[${items.indexOf(earlier)}] has the same ${key}.`);
    index.set(item[key], item);
  });
  return index;
}

function checkMembers(hosts: string[], known: Known): void {
  const seen = new Set<string>();
  for (const host of hosts) {
    if (!known.hosts.has(host)) throw missingReference('hosts', 'host', host);
    if (seen.has(host)) throw fieldError('hosts', `"${host}" is listed twice.`);
    seen.add(host);
  }
}

function checkVm(vm: Vm, known: Known): void {
  if (!known.projects.has(vm.project)) throw missingReference('project', 'project', vm.project);
  if (vm.group !== null && !known.groups.has(vm.group)) {
    throw missingReference('group', 'group', vm.group);
  }
  const shape = within(`flavor ${vm.flavor.name}`, () => requirementsOf(vm));
  if (vm.claim) checkClaim(vm, vm.claim, known);
  if (!vm.placement) {
    if (vm.state === 'stopped' || vm.cloudState) return;
    throw fieldError('placement', 'A running VM needs one. Give it, or set state to "stopped".');
  }
  const host = known.hosts.get(vm.placement.host);
  if (!host) throw missingReference('placement.host', 'host', vm.placement.host);
  if (vm.flavor.standIn && host.known === 'all') {
    throw fieldError('flavor', `Its size is unknown, so ${host.name} needs "known": "layout".`);
  }
  checkPlacement(vm.placement, shape, host);
}

/** A cloud does not tell which nodes a migration has taken on its destination. */
function checkClaim(vm: Vm, claim: Claim, known: Known): void {
  const host = known.hosts.get(claim.host);
  if (!host) throw missingReference('claim.host', 'host', claim.host);
  const shape = within('claim.flavor', () => requirementsOf(sizedAt(vm, claim)));
  if (claim.cells.length > 0) within('claim', () => checkPlacement(claim, shape, host));
}

/** Only a host of which all is known promises the cells of every guest. */
export function checkPlacement(placement: Placement, shape: Shape, host: Host): void {
  if (host.known === 'all' || placement.cells.length > 0) checkMatchesShape(placement, shape);
  if (hasKnownLayout(host)) checkExistsOnHost(placement, host);
}

function checkMatchesShape({ cells }: Placement, shape: Shape): void {
  if (cells.length !== shape.cells.length) {
    throw fieldError(
      'placement.cells',
      `The flavor has ${count(shape.cells.length, 'NUMA node')}, but the placement has ${cells.length}.`,
    );
  }
  for (const [index, { pins }] of cells.entries()) {
    const needed = itemAt(shape.cells, index).pinnedVcpus.length;
    if (pins.length === needed) continue;
    throw fieldError(
      `placement.cells.${index}.pins`,
      `The flavor pins ${count(needed, 'vCPU')} on this node, but the placement pins ${pins.length}.`,
    );
  }
}

function checkExistsOnHost(placement: Placement, host: Host): void {
  for (const { cell } of placement.cells) {
    if (host.cells.some(({ id }) => id === cell)) continue;
    throw fieldError('placement.cells', `${host.name} has no NUMA node ${cell}.`);
  }
  const absent = heldCpus(placement).find((cpu) => !cpuLookupOf(host).has(cpu));
  if (absent !== undefined) {
    throw fieldError('placement.cells', `${host.name} has no CPU ${absent}.`);
  }
}

const cpuLookups = new WeakMap<Host, Set<number>>();

function cpuLookupOf(host: Host): Set<number> {
  let cpus = cpuLookups.get(host);
  if (!cpus) {
    cpus = new Set(host.cells.flatMap((cell) => cell.cores.flat()));
    cpuLookups.set(host, cpus);
  }
  return cpus;
}
