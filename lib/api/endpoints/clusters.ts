import { z } from 'zod';
import { MAX_FILE_BYTES } from '@/lib/formats/limits';
import { SNAPSHOT_FORMAT, snapshotFileSchema } from '@/lib/formats/snapshot/schema';
import { clusterSchema, clusterSettingsSchema, policySchema } from '@/lib/model/cluster';
import { nameOf } from '@/lib/model/collections';
import { invalid, isHeadroomError } from '@/lib/model/errors';
import { labelSchema, textSchema } from '@/lib/model/fields';
import { planningSchema } from '@/lib/model/planning';
import type { Actor } from '@/lib/model/user';
import { type ImportRequest, previewImport, runImport } from '@/lib/services/import/import-files';
import {
  createCluster,
  deleteCluster,
  listClusters,
  savePolicy,
  updateCluster,
} from '@/lib/services/inventory/clusters';
import { savePlanning } from '@/lib/services/plans/settings';
import { exportSnapshot, getCluster } from '@/lib/services/queries/cluster';
import { endpoint, JsonText } from '../endpoint';
import { confirmQuery, flagSchema } from '../input';
import { pageOf, pageQuery, pickPage } from '../paging';
import { applyPatch, PATCH_RULE, patchOf, requireUnchanged } from '../patch';
import {
  clusterReply,
  clusterSummaryReply,
  importReply,
  planningReply,
  policyReply,
} from '../replies/clusters';

/** The policy, the planning and the classes have checks, and so operations, of their own. */
const clusterFields = clusterSchema.omit({ policy: true }).extend({
  settings: clusterSettingsSchema.omit({ planning: true, flavorClasses: true }).prefault({}),
});

const snapshotSchema = snapshotFileSchema.describe('As docs/snapshot.md describes it.');

const importQuery = confirmQuery.extend({
  dryRun: flagSchema.optional().describe('Says what would change, and changes nothing.'),
  fingerprint: labelSchema
    .optional()
    .describe("A dry run's. The import is refused if it would now do something else."),
});

function importOrPreview(
  actor: Actor,
  request: ImportRequest,
  query: z.output<typeof importQuery>,
) {
  const importing = query.dryRun
    ? previewImport(actor, request)
    : runImport(actor, { ...request, confirmed: query.confirm }, query.fingerprint);
  return importing.catch((error) => {
    const isOfWholeFile = isHeadroomError(error, 'invalid') && !error.field;
    throw isOfWholeFile ? invalid(`body: ${error.message}`, 'body') : error;
  });
}

async function showCluster(actor: Actor, name: string) {
  const view = await getCluster(actor, name);
  return { ...view, hosts: view.hosts.length, vms: view.vmCount };
}

export const clusterEndpoints = [
  endpoint({
    id: 'listClusters',
    route: 'GET /clusters',
    summary: 'List clusters',
    query: pageQuery,
    reply: pageOf(clusterSummaryReply),
    run: async ({ actor, query }) => pickPage(query, await listClusters(actor), nameOf),
  }),
  endpoint({
    id: 'createCluster',
    route: 'POST /clusters',
    summary: 'Create an empty, simulated cluster',
    body: clusterFields,
    example: { name: 'lab', settings: { platform: 'openstack' } },
    reply: clusterReply,
    status: 201,
    run: async ({ actor, body }) => showCluster(actor, (await createCluster(actor, body)).name),
  }),
  endpoint({
    id: 'getCluster',
    route: 'GET /clusters/{cluster}',
    summary: 'Read a cluster',
    reply: clusterReply,
    run: ({ actor, at }) => showCluster(actor, at.cluster),
  }),
  endpoint({
    id: 'updateCluster',
    route: 'PATCH /clusters/{cluster}',
    summary: "Change a cluster's name or settings",
    description: PATCH_RULE,
    query: confirmQuery,
    body: patchOf(clusterFields),
    example: { settings: { publicIps: 512 } },
    reply: clusterReply,
    async run({ actor, at, query, body }) {
      const view = await getCluster(actor, at.cluster);
      requireUnchanged(view.settingsRevision, body);
      const edited = applyPatch(clusterSchema, view, body);
      const { name } = await updateCluster(
        actor,
        at.cluster,
        edited,
        view.settingsRevision,
        query.confirm,
      );
      return showCluster(actor, name);
    },
  }),
  endpoint({
    id: 'deleteCluster',
    route: 'DELETE /clusters/{cluster}',
    summary: 'Delete a cluster from Headroom',
    description:
      'Its plans, operations and allocation requests go with it, so one that is not empty needs `confirm`. A connected cloud is not touched.',
    query: confirmQuery,
    run: ({ actor, at, query }) => deleteCluster(actor, at.cluster, { confirmed: query.confirm }),
  }),
  endpoint({
    id: 'exportSnapshot',
    route: 'GET /clusters/{cluster}/snapshot',
    summary: 'Export the whole cluster',
    reply: snapshotSchema,
    run: async ({ actor, at }) => new JsonText(await exportSnapshot(actor, at.cluster)),
  }),
  endpoint({
    id: 'importSnapshot',
    route: 'PUT /clusters/{cluster}/snapshot',
    summary: 'Create or replace a simulated cluster from a snapshot',
    description:
      "All or nothing. The name in the path wins over the file's. To remove what the file lacks, or with any `consequences`, it needs `confirm` or a dry run's `fingerprint`.",
    query: importQuery,
    body: snapshotSchema,
    example: {
      format: SNAPSHOT_FORMAT,
      version: 1,
      cluster: { name: 'lab' },
      hosts: [{ name: 'cmp-01', cells: [{ id: 0, cores: [[0], [1]], memoryMiB: 65536 }] }],
    },
    largestBodyBytes: MAX_FILE_BYTES,
    reply: importReply,
    run({ actor, at, query, bytes }) {
      const files = [{ name: 'snapshot.json', bytes }];
      return importOrPreview(actor, { cluster: at.cluster, files }, query);
    },
  }),
  endpoint({
    id: 'importFiles',
    route: 'POST /clusters/{cluster}/import',
    summary: 'Import files of any kind that the console takes',
    description:
      'Exported lists, host files, tables, usage samples or an archive of them. All or nothing. The cluster is created if need be.',
    query: importQuery.extend({
      hosts: textSchema
        .optional()
        .describe('For host files whose paths do not say: such as `cmp-[01-20]` or `@aggregate`.'),
      memoryMiB: z.coerce
        .number()
        .int()
        .min(1)
        .max(2 ** 31 - 1)
        .optional()
        .describe('For host files that do not state it.'),
    }),
    takesFiles: true,
    largestBodyBytes: MAX_FILE_BYTES,
    reply: importReply,
    run: ({ actor, at, files, query: { hosts, memoryMiB, ...query } }) =>
      importOrPreview(actor, { cluster: at.cluster, files, hosts, memoryMiB }, query),
  }),
];

async function showPolicy(actor: Actor, cluster: string) {
  const view = await getCluster(actor, cluster);
  return { ...view.policy, revision: view.revision };
}

async function showPlanning(actor: Actor, cluster: string) {
  const view = await getCluster(actor, cluster);
  return { ...view.settings.planning, revision: view.revision };
}

export const settingsEndpoints = [
  endpoint({
    id: 'getPolicy',
    route: 'GET /clusters/{cluster}/policy',
    summary: 'Read the scheduling policy in force',
    reply: policyReply,
    run: ({ actor, at }) => showPolicy(actor, at.cluster),
  }),
  endpoint({
    id: 'updatePolicy',
    route: 'PATCH /clusters/{cluster}/policy',
    summary: 'Change the scheduling policy',
    description: `${PATCH_RULE} A policy that running VMs would violate needs \`confirm\`.`,
    query: confirmQuery,
    body: patchOf(policySchema),
    example: { goal: 'consolidate' },
    reply: policyReply,
    async run({ actor, at, query, body }) {
      const view = await getCluster(actor, at.cluster);
      requireUnchanged(view.settingsRevision, body);
      await savePolicy(actor, at.cluster, applyPatch(policySchema, view.policy, body), {
        revision: view.settingsRevision,
        confirmed: query.confirm ?? false,
      });
      return showPolicy(actor, at.cluster);
    },
  }),
  endpoint({
    id: 'getPlanning',
    route: 'GET /clusters/{cluster}/planning',
    summary: 'Read how plans are made and carried out',
    reply: planningReply,
    run: ({ actor, at }) => showPlanning(actor, at.cluster),
  }),
  endpoint({
    id: 'updatePlanning',
    route: 'PATCH /clusters/{cluster}/planning',
    summary: 'Change how plans are made and carried out',
    description: PATCH_RULE,
    body: patchOf(planningSchema),
    example: { perCluster: 8 },
    reply: planningReply,
    async run({ actor, at, body }) {
      const view = await getCluster(actor, at.cluster);
      requireUnchanged(view.settingsRevision, body);
      const planning = applyPatch(planningSchema, view.settings.planning, body);
      const edited = { goal: view.policy.goal, planning };
      await savePlanning(actor, at.cluster, edited, view.settingsRevision);
      return showPlanning(actor, at.cluster);
    },
  }),
];
