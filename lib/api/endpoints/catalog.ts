import { z } from 'zod';
import { aggregateSchema, groupSchema } from '@/lib/model/cluster';
import type { ClusterView } from '@/lib/model/cluster-view';
import { byName, nameOf } from '@/lib/model/collections';
import { notFound } from '@/lib/model/errors';
import { flavorSchema } from '@/lib/model/flavor';
import { flavorClassSchema } from '@/lib/model/flavor-class';
import { HOST_STATUSES, hostSchema, OWN_HOST_RECORDS } from '@/lib/model/host';
import { deleteAggregate, saveAggregate } from '@/lib/services/inventory/aggregates';
import { deleteClass, saveClass } from '@/lib/services/inventory/flavor-classes';
import { deleteFlavor, saveFlavor } from '@/lib/services/inventory/flavors';
import { deleteGroup, saveGroup } from '@/lib/services/inventory/groups';
import { deleteHost, saveHost } from '@/lib/services/inventory/hosts';
import {
  deleteProject,
  listMembers,
  projectInputSchema,
  readPeople,
  saveProject,
} from '@/lib/services/inventory/projects';
import { setHostStatus } from '@/lib/services/operations/host-status';
import { forgetRefusals } from '@/lib/services/operations/refusals';
import { getCluster, listProjectUse } from '@/lib/services/queries/cluster';
import { listHosts } from '@/lib/services/queries/hosts';
import { endpoint } from '../endpoint';
import { pageOf, pageQuery, pickPage } from '../paging';
import { applyPatch, PATCH_RULE, patchOf, requireUnchanged } from '../patch';
import {
  aggregateReply,
  classReply,
  flavorReply,
  groupReply,
  hostReply,
  projectReply,
} from '../replies/inventory';
import { collectionEndpoints } from './collection';

export const catalogEndpoints = {
  flavors: collectionEndpoints({
    kind: 'flavors',
    title: 'Flavor',
    schema: flavorSchema,
    readOnly: ['cloudId', 'followsClass'],
    reply: flavorReply,
    examples: {
      create: {
        name: 'c2.8',
        vcpus: 8,
        memoryMiB: 16384,
        extraSpecs: { 'hw:cpu_policy': 'dedicated' },
      },
      update: { class: 'compute' },
    },
    onDelete: 'One that a VM uses is retired instead. Otherwise refused while a rule names it.',
    show: async (flavors) => flavors,
    save: (actor, cluster, input, revision, confirmed) =>
      saveFlavor(actor, cluster, input, { revision, confirmed }),
    remove: deleteFlavor,
  }),
  aggregates: collectionEndpoints({
    kind: 'aggregates',
    title: 'Aggregate',
    schema: aggregateSchema,
    reply: aggregateReply,
    examples: {
      create: { name: 'rack-9', hosts: ['cmp-01'] },
      update: { metadata: { cpu_allocation_ratio: '2' } },
    },
    onDelete: 'Refused if a VM would then break a rule, or asks for a zone that would be gone.',
    show: async (aggregates) => aggregates,
    save: saveAggregate,
    remove: deleteAggregate,
  }),
  groups: collectionEndpoints({
    kind: 'groups',
    title: 'Group',
    schema: groupSchema,
    readOnly: ['cloudId'],
    reply: groupReply,
    examples: { create: { name: 'replicas', policy: 'anti-affinity' }, update: { maxPerHost: 2 } },
    onDelete: 'Refused while it has VMs.',
    show: async (groups) => groups,
    save: saveGroup,
    remove: deleteGroup,
  }),
  projects: collectionEndpoints({
    kind: 'projects',
    title: 'Project',
    schema: projectInputSchema,
    readOnly: ['cloudId'],
    reply: projectReply,
    examples: {
      create: { name: 'search', quota: { vcpus: 64 }, classes: ['compute'] },
      update: { quota: { vcpus: 128 } },
    },
    onDelete: 'Refused while it has VMs, or a rule names it.',
    async show(projects, cluster, actor) {
      const peopleOf = await readPeople(actor, cluster, projects.map(nameOf));
      const summaries = byName(await listProjectUse(actor, cluster));
      return projects.flatMap((project) => {
        const used = summaries.get(project.name)?.used;
        return used ? { ...project, ...peopleOf(project.name), used } : [];
      });
    },
    besides: listMembers,
    save: saveProject,
    remove: deleteProject,
  }),
};

function showClasses({ classes, revision }: ClusterView) {
  return classes.map((each) => ({ ...each, revision }));
}

function showClass(cluster: ClusterView, name: string) {
  const found = showClasses(cluster).find((each) => each.name === name);
  if (!found) throw notFound(`The class ${name}`);
  return found;
}

export const classEndpoints = [
  endpoint({
    id: 'listClasses',
    route: 'GET /clusters/{cluster}/classes',
    summary: 'List flavor classes',
    query: pageQuery,
    reply: pageOf(classReply),
    run: async ({ actor, at, query }) =>
      pickPage(query, showClasses(await getCluster(actor, at.cluster)), nameOf),
  }),
  endpoint({
    id: 'createClass',
    route: 'POST /clusters/{cluster}/classes',
    summary: 'Create a flavor class',
    body: flavorClassSchema,
    example: { name: 'gpu', needsGrant: true },
    reply: classReply,
    status: 201,
    async run({ actor, at, body }) {
      await saveClass(actor, at.cluster, body, null);
      return showClass(await getCluster(actor, at.cluster), body.name);
    },
  }),
  endpoint({
    id: 'updateClass',
    route: 'PATCH /clusters/{cluster}/classes/{name}',
    summary: 'Change a flavor class',
    description: PATCH_RULE,
    body: patchOf(flavorClassSchema, ['name']),
    example: { needsGrant: false },
    reply: classReply,
    async run({ actor, at, body }) {
      const cluster = await getCluster(actor, at.cluster);
      const { settingsRevision } = cluster;
      requireUnchanged(settingsRevision, body);
      const edited = applyPatch(flavorClassSchema, showClass(cluster, at.name), body);
      await saveClass(actor, at.cluster, edited, settingsRevision);
      return showClass(await getCluster(actor, at.cluster), at.name);
    },
  }),
  endpoint({
    id: 'deleteClass',
    route: 'DELETE /clusters/{cluster}/classes/{name}',
    summary: 'Delete a flavor class',
    description: 'Refused while it has flavors, or a rule names it.',
    run: ({ actor, at }) => deleteClass(actor, at.cluster, at.name),
  }),
];

export const hostEndpoints = [
  ...collectionEndpoints({
    kind: 'hosts',
    title: 'Host',
    schema: hostSchema,
    readOnly: ['measured', ...OWN_HOST_RECORDS],
    reply: hostReply,
    examples: {
      create: {
        name: 'cmp-99',
        cells: [{ id: 0, cores: [[0], [1], [2], [3]], memoryMiB: 65536 }],
        dedicatedSet: '2-3',
        sharedSet: '0-1',
      },
      update: { cpuRatio: 3 },
    },
    onDelete: 'Refused while it has VMs, or a rule names it.',
    async show(hosts, cluster, actor) {
      const summaries = new Map(
        (await listHosts(actor, cluster)).map((host) => [host.spec.name, host]),
      );
      return hosts
        .flatMap(({ name }) => summaries.get(name) ?? [])
        .map(({ spec, capacity, ...summary }) => ({
          ...spec,
          ...summary,
          capacity: { ...capacity, diskGiB: spec.diskGiB === null ? null : capacity.diskGiB },
        }));
    },
    save: saveHost,
    remove: deleteHost,
  }),
  endpoint({
    id: 'forgetRefusedMoves',
    route: 'DELETE /clusters/{cluster}/hosts/{name}/refused-moves',
    needs: 'operate',
    summary: 'Let plans try again the moves off a host that the cloud has refused',
    run: ({ actor, at }) => forgetRefusals(actor, at.cluster, at.name),
  }),
  endpoint({
    id: 'setHostStatus',
    route: 'PUT /clusters/{cluster}/hosts/{name}/status',
    needs: 'operate',
    summary: 'Have the cloud enable a host, close it, or power it off',
    description: 'No VM is moved. To empty a host, create a plan with the goal `drain`.',
    body: z.strictObject({ status: z.enum(['enabled', 'maintenance', 'standby']) }),
    example: { status: 'maintenance' },
    reply: z.object({ status: z.enum(HOST_STATUSES).describe('What is now in force.') }),
    run: async ({ actor, at, body }) => ({
      status: await setHostStatus(actor, { name: at.cluster }, at.name, body.status),
    }),
  }),
];
