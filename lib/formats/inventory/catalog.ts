import {
  type Aggregate,
  aggregateSchema,
  type Group,
  groupSchema,
  type Project,
  projectSchema,
} from '@/lib/model/cluster';
import { byName, compareNames, groupBy, stated } from '@/lib/model/collections';
import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { shapeOf } from '@/lib/model/shape';
import { listNames } from '@/lib/model/words';
import type { HostIndex } from '../host-index';
import { ephemeralGiBOf, parseFlavor } from '../nova/flavor';
import { parseRow, within } from '../problems';
import type { Row } from '../table/kinds';
import { COMMANDS } from './commands';
import type { HostFacts } from './host-facts';
import { mergeRows, type Sources } from './sources';

/* Each function gives the existing items, with those of the tables added or updated. */

const nameOf = ({ name = '' }: { name?: string }) => name;

/** `unbootable` are left out, and still tell the size of the VMs that have them. */
export function buildFlavors(sources: Sources, existing: Flavor[]) {
  const flavors = byName(existing);
  const unbootable: Flavor[] = [];
  const rows = [...mergeRows(sources.rowsOf('flavors'), nameOf).values()];
  const unspecified = rows.filter(
    (row) => !row.extraSpecs && row.isPublic !== undefined && !flavors.has(nameOf(row)),
  );
  for (const row of rows) {
    const flavor = within(row.place, () => buildFlavor(row, flavors.get(nameOf(row))));
    const { error } = attempt(() => shapeOf(flavor));
    if (!error) {
      flavors.set(flavor.name, flavor);
      continue;
    }
    unbootable.push(flavor);
    sources.notes.push(
      `${row.place}: ${flavor.name} is left out, as Nova would not boot it. ${error.message}`,
    );
  }
  if (unspecified.length > 0) {
    const what = `The swap and extra specs of ${listNames(unspecified.map(nameOf), 6)}, which all count as shared`;
    sources.gaps.push({ what, command: COMMANDS.flavors });
  }
  const closed = rows.filter((row) => row.isPublic === false).map(nameOf);
  if (closed.length > 0)
    sources.notes.push(
      `These private flavors are open to every project here: ${listNames(closed)}.`,
    );
  return { flavors: [...flavors.values()], unbootable };
}

function buildFlavor(row: Row<'flavors'>, earlier: Flavor | undefined): Flavor {
  const { place: _place, id, isPublic, swapMiB, ...fields } = row;
  const input = { ...earlier, ...fields, ...stated({ cloudId: id }) };
  if (swapMiB !== undefined) {
    input.ephemeralGiB = ephemeralGiBOf(fields.ephemeralGiB ?? 0, swapMiB);
  } else if (earlier && isPublic !== undefined) {
    // The client's short list omits the swap that its long one has told of.
    input.ephemeralGiB = Math.max(earlier.ephemeralGiB, fields.ephemeralGiB ?? 0);
  }
  return parseFlavor(input);
}

export function buildAggregates(
  sources: Sources,
  existing: Aggregate[],
  hosts: { index: HostIndex; facts: Map<string, HostFacts> },
): Aggregate[] {
  const aggregates = byName(existing.map((each) => withoutLeavers(each, hosts.facts)));
  const rows = sources.rowsOf('aggregates').map((row) => ({
    ...row,
    ...stated({ hosts: row.hosts?.map((host) => hosts.index.findOrAdd(host)).sort(compareNames) }),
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
      within(row.place, () => parseRow(aggregateSchema, { name, metadata, hosts: members })),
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

/** A host's Aggregates cell lists all that it is in. */
function withoutLeavers(aggregate: Aggregate, facts: Map<string, HostFacts>): Aggregate {
  const stays = (host: string) => facts.get(host)?.aggregates?.includes(aggregate.name) ?? true;
  return { ...aggregate, hosts: aggregate.hosts.filter(stays) };
}

export function buildProjects(sources: Sources, existing: Project[]): Project[] {
  const projects = byName(existing);
  for (const { name, id } of uniquelyNamed(sources.rowsOf('projects'))) {
    projects.set(
      name,
      parseRow(projectSchema, { ...projects.get(name), name, ...stated({ cloudId: id }) }),
    );
  }
  return [...projects.values()];
}

/** Also gives each member's group, by the VM's id. */
export function buildGroups(sources: Sources, existing: Group[]) {
  const groups = byName(existing);
  const groupOfVm = new Map<string, string>();
  for (const row of uniquelyNamed(sources.rowsOf('groups'))) {
    const { place, name, id, policy, maxPerHost, members = [] } = row;
    const input = { ...groups.get(name), name, ...stated({ policy, maxPerHost, cloudId: id }) };
    groups.set(
      name,
      within(place, () => parseRow(groupSchema, input)),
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
