import {
  type Aggregate,
  aggregateSchema,
  type Group,
  groupSchema,
  type Project,
  projectSchema,
} from '@/lib/model/cluster';
import { byName, groupBy } from '@/lib/model/collections';
import { attempt, parseInput } from '@/lib/model/errors';
import { type Flavor, flavorSchema } from '@/lib/model/flavor';
import { shapeOf } from '@/lib/model/shape';
import { listNames } from '@/lib/model/words';
import type { HostIndex } from '../host-index';
import { within } from '../problems';
import { COMMANDS } from './commands';
import type { HostFacts } from './host-facts';
import { mergeRows, type Sources, stated } from './sources';

/* Each function gives the existing items, with those of the tables added or updated. */

const nameOf = ({ name = '' }: { name?: string }) => name;

export function buildFlavors(sources: Sources, existing: Flavor[]): Flavor[] {
  const flavors = byName(existing);
  const rows = [...mergeRows(sources.rowsOf('flavors'), nameOf).values()];
  const unspecified = rows.filter(
    (row) => !row.extraSpecs && row.isPublic !== undefined && !flavors.has(nameOf(row)),
  );
  for (const { place, id, isPublic: _isPublic, ...fields } of rows) {
    const input = { ...flavors.get(nameOf(fields)), ...fields, ...stated({ cloudId: id }) };
    const flavor = within(place, () => parseInput(flavorSchema, input));
    const { error } = attempt(() => shapeOf(flavor));
    if (error)
      sources.notes.push(
        `${place}: ${flavor.name} is left out, as Nova would not boot it. ${error.message}`,
      );
    else flavors.set(flavor.name, flavor);
  }
  if (unspecified.length > 0) {
    const what = `The extra specs of ${listNames(unspecified.map(nameOf), 6)}, which all count as shared`;
    sources.gaps.push({ what, command: COMMANDS.flavors });
  }
  const closed = rows.filter((row) => row.isPublic === false).map(nameOf);
  if (closed.length > 0)
    sources.notes.push(
      `These private flavors are open to every project here: ${listNames(closed)}.`,
    );
  return [...flavors.values()];
}

export function buildAggregates(
  sources: Sources,
  existing: Aggregate[],
  hosts: { index: HostIndex; facts: Map<string, HostFacts> },
): Aggregate[] {
  const aggregates = byName(existing);
  const rows = sources.rowsOf('aggregates').map((row) => ({
    ...row,
    ...stated({ hosts: row.hosts?.map((host) => hosts.index.findOrAdd(host)).sort() }),
  }));
  for (const [name, row] of mergeRows(rows, nameOf)) {
    const earlier = aggregates.get(name);
    const metadata = {
      ...(row.metadata ?? earlier?.metadata),
      ...stated({ availability_zone: row.zone }),
    };
    const members = [...new Set(row.hosts ?? earlier?.hosts)];
    aggregates.set(
      name,
      within(row.place, () => parseInput(aggregateSchema, { name, metadata, hosts: members })),
    );
    if (!row.hosts && !earlier) {
      sources.gaps.push({ what: `The hosts of aggregate ${name}`, command: COMMANDS.aggregate });
    }
  }
  const memberships = [...hosts.facts].flatMap(([host, facts]) =>
    (facts.aggregates ?? []).map((name) => ({ name, host })),
  );
  for (const [name, joining] of groupBy(memberships, nameOf)) {
    const earlier = aggregates.get(name) ?? { name, metadata: {}, hosts: [] };
    const members = new Set([...earlier.hosts, ...joining.map(({ host }) => host)]);
    aggregates.set(name, { ...earlier, hosts: [...members] });
  }
  return [...aggregates.values()];
}

export function buildProjects(sources: Sources, existing: Project[]): Project[] {
  const projects = byName(existing);
  for (const { name, id } of uniquelyNamed(sources.rowsOf('projects'))) {
    projects.set(
      name,
      parseInput(projectSchema, { ...projects.get(name), name, ...stated({ cloudId: id }) }),
    );
  }
  return [...projects.values()];
}

/** Also gives each member's group, by the VM's id. */
export function buildGroups(sources: Sources, existing: Group[]) {
  const groups = byName(existing);
  const groupOfVm = new Map<string, string>();
  for (const { place, name, id, policy, members = [] } of uniquelyNamed(sources.rowsOf('groups'))) {
    const input = { ...groups.get(name), name, ...stated({ policy, cloudId: id }) };
    groups.set(
      name,
      within(place, () => parseInput(groupSchema, input)),
    );
    for (const member of members) groupOfVm.set(member, name);
  }
  return { groups: [...groups.values()], groupOfVm };
}

/** OpenStack lets projects of different domains share a name, and any two server groups. */
function uniquelyNamed<Item extends { place: string; name?: string; id?: string }>(rows: Item[]) {
  const merged = mergeRows(rows, (row) => row.id ?? nameOf(row)).values();
  return [...groupBy(merged, nameOf)].flatMap(([name, namesakes]) =>
    namesakes.map((row) => ({
      ...row,
      name: namesakes.length > 1 && row.id ? `${name} (${row.id.slice(0, 8)})` : name,
    })),
  );
}
