import { projectSchema } from '@/lib/model/cluster';
import { byName, canonicalJson, groupBy } from '@/lib/model/collections';
import { invalid, parseInput } from '@/lib/model/errors';
import { type Flavor, flavorSchema } from '@/lib/model/flavor';
import type { Snapshot } from '@/lib/model/snapshot';
import { type Placement, type Vm, vmOptionsSchema } from '@/lib/model/vm';
import { count, listNames } from '@/lib/model/words';
import type { HostIndex } from '../host-index';
import { within } from '../problems';
import type { Row } from '../table/kinds';
import { COMMANDS } from './commands';
import { mergeRows, type Sources, stated } from './sources';

type VmRow = Row<'vms'>;
type Catalog = Pick<Snapshot, 'vms' | 'flavors' | 'projects'>;

const UNKNOWN_PROJECT = '(unknown)';
const NEW_VM = vmOptionsSchema.parse({ name: 'new', project: UNKNOWN_PROJECT });
const NO_HOST = 'on an unknown host';
const NOT_RUNNING = ['stopped', 'error', 'shelved', 'shelved-offloaded', 'soft-deleted'];

/** `unsized` are the rows that are left out, because no file gives their flavor. */
export function buildVms(sources: Sources, catalog: Catalog, index: HostIndex) {
  const vms = new Map(catalog.vms.map((vm) => [vm.id, vm]));
  const findFlavor = flavorFinder(catalog.flavors);
  const projectNames = new Map(catalog.projects.map(({ cloudId, name }) => [cloudId, name]));
  const rows = identifiedRows(sources, catalog.vms, index);
  const unsized: VmRow[] = [];
  for (const [id, row] of rows) {
    if (row.status === 'deleted') {
      vms.delete(id);
      continue;
    }
    within(row.place, () => {
      const earlier = vms.get(id);
      const flavor = findFlavor(row, earlier?.flavor);
      const project =
        row.project ?? (row.projectId && (projectNames.get(row.projectId) ?? row.projectId));
      if (flavor) vms.set(id, buildVm(id, { ...row, project }, flavor, earlier));
      else unsized.push(row);
    });
  }
  const projects = byName(catalog.projects);
  for (const { project: name } of vms.values()) {
    if (!projects.has(name)) projects.set(name, parseInput(projectSchema, { name }));
  }
  reportOn(sources, [...vms.values()], rows, unsized);
  if ([...rows.values()].some(({ projectId }) => projectId && !projectNames.has(projectId))) {
    sources.gaps.push({
      what: 'The names of projects, which go by their ids',
      command: COMMANDS.projects,
    });
  }
  return { vms: [...vms.values()], projects: [...projects.values()], unsized };
}

/** A row without an id is the one VM of its name and project, or a new one. */
function identifiedRows(sources: Sources, existing: Vm[], index: HostIndex): Map<string, VmRow> {
  const nameKey = ({ project = UNKNOWN_PROJECT, name }: VmRow | Vm) => `${project}:${name}`;
  const namesakes = groupBy(existing, nameKey);
  const rows = sources.tablesOf('vms').flatMap((table) => {
    const seen = new Set<string>();
    return table.rows.map((row) => {
      const key = nameKey(row);
      const [match, second] = namesakes.get(key) ?? [];
      if (!row.id && (second || seen.has(key))) {
        throw invalid(
          `${row.place}: More than one VM is named ${row.name}. Tell them apart in an ID column.`,
        );
      }
      seen.add(key);
      const host = row.host && index.findOrAdd(row.host);
      return { ...row, ...stated({ host }), id: row.id ?? match?.id ?? key.slice(-255) };
    });
  });
  return mergeRows(rows, ({ id }) => id);
}

function flavorFinder(catalog: Flavor[]) {
  const named = byName(catalog);
  const byId = new Map(
    catalog.flatMap((flavor) => (flavor.cloudId ? [[flavor.cloudId, flavor]] : [])),
  );
  // Equal flavors become one object, because shapes are cached by the flavor's identity.
  const byContent = new Map(catalog.map((flavor) => [canonicalJson(flavor), flavor]));
  return (row: VmRow, earlier: Flavor | undefined): Flavor | undefined => {
    const { flavor: name, flavorId, vcpus, memoryMiB, diskGiB } = row;
    const isSame = (name ?? earlier?.name) === earlier?.name && (name || !flavorId);
    const listed = byId.get(flavorId ?? '') ?? named.get(name ?? '') ?? byId.get(name ?? '');
    const base = listed ?? (isSame ? earlier : undefined);
    const size = stated({ vcpus, memoryMiB, diskGiB });
    if (Object.keys(size).length === 0) return base;
    const flavor = parseInput(flavorSchema, {
      name: name ?? `custom-${vcpus}-${memoryMiB}`,
      ...base,
      ...size,
    });
    const content = canonicalJson(flavor);
    if (!byContent.has(content)) byContent.set(content, flavor);
    return byContent.get(content);
  };
}

function buildVm(id: string, row: VmRow, flavor: Flavor, earlier: Vm | undefined): Vm {
  const { name, project, priority, status = earlier?.state ?? 'running' } = row;
  const options = earlier ?? { ...NEW_VM, name: id };
  const placement = placementOf(row, flavor, earlier);
  const keepsCloudState = !row.status && earlier?.cloudState && earlier.cloudState !== NO_HOST;
  return {
    ...options,
    ...stated({ name, project, priority }),
    id,
    flavor,
    state: NOT_RUNNING.includes(status) ? 'stopped' : 'running',
    cloudState: keepsCloudState ? earlier.cloudState : cloudStateOf(status, placement !== null),
    placement,
    claim: null,
  };
}

/** Known pins hold while the VM keeps its host and flavor. */
function placementOf(row: VmRow, flavor: Flavor, earlier: Vm | undefined): Placement | null {
  const host = row.host === undefined ? earlier?.placement?.host : row.host;
  if (!host) return null;
  const staysPut =
    earlier?.placement?.host === host && canonicalJson(earlier.flavor) === canonicalJson(flavor);
  return staysPut ? earlier.placement : { host, cells: [] };
}

function cloudStateOf(status: string, hasHost: boolean): string | undefined {
  if (status === 'running') return hasHost ? undefined : NO_HOST;
  if (status === 'stopped') return undefined;
  return status === 'error' ? 'in error' : status.replace('-', ' ');
}

function reportOn(sources: Sources, vms: Vm[], rows: Map<string, VmRow>, unsized: VmRow[]): void {
  const { gaps, notes } = sources;
  if (unsized.length > 0) {
    const flavors = new Set(unsized.map((row) => row.flavor ?? row.flavorId ?? 'none named'));
    gaps.push({
      what: `The sizes of ${count(unsized.length, 'VM')}, which are left out. Their flavors: ${listNames([...flavors], 6)}`,
      command: COMMANDS.flavors,
    });
  }
  const adrift = vms.filter((vm) => vm.cloudState === NO_HOST).length;
  if (adrift > 0)
    gaps.push({ what: `The hosts of ${count(adrift, 'running VM')}`, command: COMMANDS.servers });
  const ownerless = vms.filter((vm) => vm.project === UNKNOWN_PROJECT).length;
  if (ownerless > 0) {
    gaps.push({
      what: `The projects of ${count(ownerless, 'VM')}`,
      command: COMMANDS.serverProjects,
    });
  }
  const unlisted = vms.filter(({ id }) => !rows.has(id)).map(({ name }) => name);
  if (rows.size > 0 && unlisted.length > 0) {
    notes.push(
      `The cluster keeps ${count(unlisted.length, 'VM')} that no file lists: ${listNames(unlisted, 6)}.`,
    );
  }
}
