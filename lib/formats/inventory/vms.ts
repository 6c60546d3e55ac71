import { projectSchema } from '@/lib/model/cluster';
import { byName, cached, canonicalJson, groupBy, stated } from '@/lib/model/collections';
import { invalid, parseInput } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import type { Snapshot } from '@/lib/model/snapshot';
import { standInFlavor, UNKNOWN_FLAVOR } from '@/lib/model/stand-in';
import { type Placement, type Vm, vmOptionsSchema } from '@/lib/model/vm';
import { count, listNames } from '@/lib/model/words';
import type { HostIndex } from '../host-index';
import { ephemeralGiBOf, flavorOfServer, parseFlavor, type ServerFlavor } from '../nova/flavor';
import { cloudStateOf, hasPowerOn, priorityAskedFor, zoneAskedFor } from '../nova/server';
import { within } from '../problems';
import type { Row } from '../table/kinds';
import { STATUSES } from '../table/server-cells';
import { COMMANDS } from './commands';
import { mergeRows, type Sources } from './sources';

type VmRow = Row<'vms'>;
type Catalog = Pick<Snapshot, 'vms' | 'flavors' | 'projects'>;

interface Hosts {
  index: HostIndex;
  bareMetal: ReadonlySet<unknown>;
}

export const UNKNOWN_PROJECT = '(unknown)';
const NEW_VM = vmOptionsSchema.parse({ name: 'new', project: UNKNOWN_PROJECT, publicIp: false });
const NO_HOST = 'on an unknown host';

/** `zoneless` are the ids of the VMs that the tables show to have asked for no zone. */
export function buildVms(sources: Sources, catalog: Catalog, hosts: Hosts) {
  const vms = new Map(catalog.vms.map((vm) => [vm.id, vm]));
  const flavors = new VmFlavors(catalog.flavors);
  const projectNames = new Map(catalog.projects.map(({ cloudId, name }) => [cloudId, name]));
  const rows = identifiedRows(sources, catalog.vms, hosts);
  for (const [id, row] of rows) {
    const project =
      row.project ?? (row.projectId && (projectNames.get(row.projectId) ?? row.projectId));
    if (row.status === 'deleted') vms.delete(id);
    else
      within(row.place, () => vms.set(id, buildVm(id, { ...row, project }, flavors, vms.get(id))));
  }
  // A list of flavors alone may tell the size of a VM that came earlier.
  for (const vm of catalog.vms.filter(({ id, flavor }) => flavor.standIn && !rows.has(id))) {
    vms.set(vm.id, buildVm(vm.id, { place: vm.name }, flavors, vm));
  }
  reportOn(sources, [...vms.values()], rows);
  if ([...rows.values()].some(({ projectId }) => projectId && !projectNames.has(projectId))) {
    sources.gaps.push({
      what: 'The names of projects, which go by their ids',
      command: COMMANDS.projects,
    });
  }
  const zoneless = [...rows].flatMap(([id, { pinnedZone }]) => (pinnedZone === null ? id : []));
  return { vms: [...vms.values()], zoneless: new Set(zoneless) };
}

/** `projects`, and those that only a VM names. */
export function withProjectsOf(vms: Vm[], listed: Snapshot['projects']): Snapshot['projects'] {
  const projects = byName(listed);
  for (const { project: name } of vms) {
    if (!projects.has(name)) projects.set(name, parseInput(projectSchema, { name }));
  }
  return [...projects.values()];
}

/** A row without an id is the one VM of its name and project, or a new one. */
function identifiedRows(sources: Sources, existing: Vm[], hosts: Hosts): Map<string, VmRow> {
  const nameKey = ({ project = UNKNOWN_PROJECT, name }: VmRow | Vm) => `${project}:${name}`;
  const namesakes = groupBy(existing, nameKey);
  const rows = sources.tablesOf('vms').flatMap((table) => {
    const seen = new Set<string>();
    const guests = table.rows.filter(({ host }) => !hosts.bareMetal.has(host));
    return withZonesShown(guests).map((row) => {
      const key = nameKey(row);
      const [match, second] = namesakes.get(key) ?? [];
      if (!row.id && (second || seen.has(key))) {
        throw invalid(
          `${row.place}: More than one VM is named ${row.name}. Tell them apart in an ID column.`,
        );
      }
      seen.add(key);
      const host = row.host && hosts.index.findOrAdd(row.host);
      return { ...row, ...stated({ host }), id: row.id ?? match?.id ?? key.slice(-255) };
    });
  });
  return mergeRows(rows, ({ id }) => id);
}

/** Below microversion 2.96 a client may print the column, and leave it empty for every server. */
function withZonesShown(rows: VmRow[]): VmRow[] {
  if (rows.some(({ pinnedZone }) => pinnedZone)) return rows;
  return rows.map(({ pinnedZone: _unknown, ...row }) => row);
}

function buildVm(id: string, row: VmRow, flavors: VmFlavors, earlier: Vm | undefined): Vm {
  const { name, project, publicIp, marks = {} } = row;
  const bootsFromVolume = row.bootsFromVolume ?? earlier?.bootsFromVolume ?? false;
  const { flavor, isWhole } = flavors.of(row, earlier?.flavor, bootsFromVolume);
  const priority = row.priority === undefined ? priorityAskedFor(marks) : row.priority;
  const zone = zoneAskedFor(row.pinnedZone, marks);
  const options = earlier ?? { ...NEW_VM, name: id };
  const placement = placementOf(row, flavor, earlier);
  return {
    ...options,
    ...stated({ name, project, priority, publicIp }),
    ...(zone !== undefined && { zone, presumedZone: undefined }),
    id,
    flavor,
    bootsFromVolume: bootsFromVolume || undefined,
    movable: options.movable && isWhole,
    ...stateOf(row, placement !== null, earlier),
    placement,
    claim: null,
  };
}

function stateOf(row: VmRow, hasHost: boolean, earlier?: Vm): Pick<Vm, 'state' | 'cloudState'> {
  const { status, task, powerState } = row;
  if (!status && earlier?.cloudState && earlier.cloudState !== NO_HOST) {
    return { state: earlier.state, cloudState: earlier.cloudState };
  }
  const server = {
    ...STATUSES[status ?? earlier?.state ?? 'running'],
    ...stated({ task, powerState }),
  };
  const isRunning = hasPowerOn(server);
  return {
    state: isRunning ? 'running' : 'stopped',
    cloudState: cloudStateOf(server) ?? (isRunning && !hasHost ? NO_HOST : undefined),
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

function reportOn(sources: Sources, vms: Vm[], rows: Map<string, VmRow>): void {
  const { gaps, notes } = sources;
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

/** Gives each VM its copy of its flavor, or a stand-in where no file tells its size. */
class VmFlavors {
  private readonly named: Map<string, Flavor>;
  private readonly byId: Map<string | undefined, Flavor>;
  private readonly byContent: Map<string, Flavor>;

  constructor(catalog: Flavor[]) {
    this.named = byName(catalog);
    this.byId = new Map(catalog.flatMap((each) => (each.cloudId ? [[each.cloudId, each]] : [])));
    this.byContent = new Map(catalog.map((flavor) => [canonicalJson(flavor), flavor]));
  }

  of(row: VmRow, earlier: Flavor | undefined, bootsFromVolume: boolean): ServerFlavor {
    const found = withStatedSizes(row, this.find(row, earlier));
    if (!found) {
      const name = this.standInName(row) ?? earlier?.name ?? UNKNOWN_FLAVOR;
      return { flavor: standInFlavor(name), isWhole: true };
    }
    const { flavor, isWhole } = flavorOfServer(found, bootsFromVolume);
    return { flavor: this.shared(flavor), isWhole };
  }

  /** A stand-in is named so that a later list of flavors finds it. */
  private standInName({ flavor: name, flavorId }: VmRow): string | undefined {
    return name && !this.named.has(name) ? name : (flavorId ?? name);
  }

  private find({ flavor: name, flavorId }: VmRow, earlier: Flavor | undefined): Flavor | undefined {
    const isNamed = name !== undefined || flavorId !== undefined;
    if (earlier?.standIn) return this.listed(isNamed ? name : earlier.name, flavorId);
    const isSame = !isNamed || name === earlier?.name;
    return this.listed(name, flavorId) ?? (isSame ? earlier : undefined);
  }

  private listed(name: string | undefined, id: string | undefined): Flavor | undefined {
    const namesake = this.named.get(name ?? '');
    // A flavor is changed by deleting it, and making another of the same name.
    const isSuccessor = id !== undefined && id !== name && namesake?.cloudId !== undefined;
    return this.byId.get(id) ?? (isSuccessor ? undefined : namesake) ?? this.byId.get(name);
  }

  /** Equal flavors become one object, because shapes are cached by the flavor's identity. */
  private shared(flavor: Flavor): Flavor {
    if (this.named.get(flavor.name) === flavor) return flavor;
    return cached(this.byContent, canonicalJson(flavor), () => flavor);
  }
}

function withStatedSizes(row: VmRow, base: Flavor | undefined): Flavor | undefined {
  const { flavor: name, vcpus, memoryMiB, diskGiB, ephemeralGiB, swapMiB, extraSpecs } = row;
  const sizes = stated({
    vcpus,
    memoryMiB,
    diskGiB,
    ephemeralGiB:
      (ephemeralGiB ?? swapMiB) === undefined
        ? undefined
        : ephemeralGiBOf(ephemeralGiB ?? 0, swapMiB ?? 0),
    extraSpecs,
  });
  if (Object.keys(sizes).length === 0) return base;
  if (!base && (vcpus === undefined || memoryMiB === undefined)) return undefined;
  return parseFlavor({ name: name ?? `custom-${vcpus}-${memoryMiB}`, ...base, ...sizes });
}
