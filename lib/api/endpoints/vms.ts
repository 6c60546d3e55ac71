import { z } from 'zod';
import { itemAt } from '@/lib/model/collections';
import { invalid } from '@/lib/model/errors';
import { labelSchema, nameSchema } from '@/lib/model/fields';
import type { Actor } from '@/lib/model/user';
import { vmInputSchema } from '@/lib/model/vm';
import { readOperation } from '@/lib/services/api/records';
import { viewConnection } from '@/lib/services/connections/view';
import { makeRoom, withdrawStart } from '@/lib/services/plans/make-room';
import { viewPlan } from '@/lib/services/plans/view';
import { getCluster } from '@/lib/services/queries/cluster';
import { getVm, listVms, type VmSummary, viewVmHistory } from '@/lib/services/queries/vms';
import { displaceAndStart } from '@/lib/services/vms/displace';
import { newVmSchema } from '@/lib/services/vms/draft';
import { createVm, deleteVm, stopVm, updateVm } from '@/lib/services/vms/lifecycle';
import { migrateVm } from '@/lib/services/vms/move';
import { repinHost, repinSchema, repinVm } from '@/lib/services/vms/repin';
import { LARGEST_BATCH, launchVms, startVms } from '@/lib/services/vms/start';
import { endpoint } from '../endpoint';
import { confirmQuery } from '../input';
import { novaBodySchema, readNovaBody } from '../nova-body';
import { mapPage, pageOf, pageQuery, pickPage } from '../paging';
import { applyPatch, PATCH_RULE, patchOf, requireUnchanged } from '../patch';
import { planSummaryReply, showPlanSummary } from '../replies/plans';
import { newVmReply, operationReply, vmReply } from '../replies/vms';
import { operationOfStart } from '../started';

const ownBodySchema = newVmSchema
  .extend({ start: z.boolean().default(false).describe('Otherwise it is stopped, on no host.') })
  .meta({ title: "Headroom's own body" });

const vmQuery = pageQuery.extend({
  name: labelSchema.optional(),
  project: labelSchema.optional(),
  flavor: labelSchema.optional(),
  host: labelSchema.optional(),
  state: labelSchema.optional().describe('As in the reply, such as `running` or `host down`.'),
});

function matches({ vm, status }: VmSummary, query: z.output<typeof vmQuery>): boolean {
  const is = (wanted: unknown, value: unknown) => wanted === undefined || wanted === value;
  return (
    is(query.name, vm.name) &&
    is(query.project, vm.project) &&
    is(query.flavor, vm.flavor.name) &&
    is(query.host, vm.placement?.host) &&
    is(query.state, status)
  );
}

function present({ vm, status }: VmSummary, revision: number) {
  return { ...vm, state: status, power: vm.state, revision };
}

async function showVm(actor: Actor, cluster: string, id: string) {
  const detail = await getVm(actor, cluster, id);
  return present(detail, detail.revision);
}

async function launch(actor: Actor, cluster: string, input: unknown, count = 1) {
  const launched = [];
  for (const result of await launchVms(actor, cluster, input, count)) {
    const operation = await operationOfStart(actor, cluster, result);
    launched.push({ ...(await showVm(actor, cluster, result.vmId)), operation, ignored: [] });
  }
  return launched;
}

export const vmEndpoints = [
  endpoint({
    id: 'listVms',
    route: 'GET /clusters/{cluster}/vms',
    summary: 'List VMs',
    query: vmQuery,
    reply: pageOf(vmReply),
    async run({ actor, at, query }) {
      const { vms, revision } = await listVms(actor, at.cluster);
      const matching = vms.filter((each) => matches(each, query));
      const page = pickPage(query, matching, ({ vm }) => vm.id);
      return mapPage(page, (each) => present(each, revision));
    },
  }),
  endpoint({
    id: 'createVm',
    route: 'POST /clusters/{cluster}/vms',
    summary: 'Create a VM',
    description:
      "Nova's body always starts the VM. One that is to start and does not fit is not created.",
    query: z.strictObject({
      project: labelSchema.optional().describe("For Nova's body: the project's id or name."),
    }),
    body: z.union([ownBodySchema, novaBodySchema]),
    example: { name: 'db-2', project: 'web', flavor: 'c2.16' },
    reply: newVmReply,
    status: 201,
    async run({ actor, at: { cluster }, query, body }) {
      if ('server' in body) {
        const view = await getCluster(actor, cluster);
        const connection = await viewConnection(actor, cluster);
        const { vm, ignored } = readNovaBody(view, connection?.facts, body, query.project);
        return { ...itemAt(await launch(actor, cluster, vm), 0), ignored };
      }
      if (query.project !== undefined)
        throw invalid("project: The parameter is only for Nova's body.", 'project');
      const { start, ...vm } = body;
      if (start) return itemAt(await launch(actor, cluster, vm), 0);
      const { id } = await createVm(actor, cluster, vm);
      return { ...(await showVm(actor, cluster, id)), operation: null, ignored: [] };
    },
  }),
  endpoint({
    id: 'launchVms',
    route: 'POST /clusters/{cluster}/launches',
    needs: 'operate',
    summary: 'Create and start several VMs together',
    description: 'Their names are numbered. Unless all of them fit, none is created.',
    body: newVmSchema.extend({ count: z.int().min(1).max(LARGEST_BATCH) }),
    example: { name: 'worker', project: 'web', flavor: 'c2.4', count: 2 },
    reply: z.object({ vms: z.array(newVmReply) }),
    status: 201,
    run: async ({ actor, at, body: { count, ...vm } }) => ({
      vms: await launch(actor, at.cluster, vm, count),
    }),
  }),
  endpoint({
    id: 'getVm',
    route: 'GET /clusters/{cluster}/vms/{vm}',
    summary: 'Read a VM',
    reply: vmReply,
    run: ({ actor, at }) => showVm(actor, at.cluster, at.vm),
  }),
  endpoint({
    id: 'updateVm',
    route: 'PATCH /clusters/{cluster}/vms/{vm}',
    summary: 'Change a VM',
    description: PATCH_RULE,
    query: confirmQuery,
    body: patchOf(vmInputSchema),
    example: { movable: false },
    reply: vmReply,
    async run({ actor, at, query, body }) {
      const { revision } = await viewVmHistory(actor, at.cluster, at.vm);
      requireUnchanged(revision, body);
      const edited = applyPatch(vmInputSchema, await showVm(actor, at.cluster, at.vm), body);
      await updateVm(actor, at.cluster, at.vm, edited, revision, query.confirm);
      return showVm(actor, at.cluster, at.vm);
    },
  }),
  endpoint({
    id: 'deleteVm',
    route: 'DELETE /clusters/{cluster}/vms/{vm}',
    summary: 'Delete a VM',
    reply: operationReply
      .nullable()
      .describe('Null if the VM was never in its connected cloud, and is gone at once.'),
    status: 202,
    async run({ actor, at }) {
      const id = await deleteVm(actor, at.cluster, at.vm);
      return id === null ? null : readOperation(actor, at.cluster, { id });
    },
  }),
];

export const vmActionEndpoints = [
  endpoint({
    id: 'startVm',
    route: 'POST /clusters/{cluster}/vms/{vm}/start',
    needs: 'operate',
    summary: 'Start a VM',
    description:
      'One that no host can take is refused with `no-room`. One that is kept on a host out of service needs `confirm`.',
    query: confirmQuery,
    body: z.strictObject({
      evict: z
        .array(labelSchema)
        .default([])
        .describe('The ids of the spot VMs to evict, from the remedy `displace-spot`.'),
    }),
    example: {},
    reply: operationReply,
    status: 202,
    async run({ actor, at: { cluster, vm }, query, body }) {
      if (body.evict.length === 0) {
        const started = await startVms(actor, cluster, [vm], query.confirm);
        return operationOfStart(actor, cluster, itemAt(started, 0));
      }
      const confirmed = body.evict.map((id) => ({ id }));
      await displaceAndStart(actor, cluster, { vmId: vm }, confirmed);
      return readOperation(actor, cluster, { vmId: vm, kind: 'start' });
    },
  }),
  endpoint({
    id: 'stopVm',
    route: 'POST /clusters/{cluster}/vms/{vm}/stop',
    needs: 'operate',
    summary: 'Stop a VM',
    reply: operationReply,
    status: 202,
    run: async ({ actor, at }) =>
      readOperation(actor, at.cluster, { id: await stopVm(actor, at.cluster, at.vm) }),
  }),
  endpoint({
    id: 'repinVm',
    route: 'POST /clusters/{cluster}/vms/{vm}/repin',
    needs: 'operate',
    summary: "Move a VM's pins within its NUMA node",
    description: 'Only on plain libvirt hosts.',
    body: repinSchema,
    example: { cpus: '' },
    reply: operationReply,
    status: 202,
    run: async ({ actor, at, body }) =>
      readOperation(actor, at.cluster, { id: await repinVm(actor, at.cluster, at.vm, body) }),
  }),
  endpoint({
    id: 'repinHost',
    route: 'POST /clusters/{cluster}/hosts/{name}/repin',
    needs: 'operate',
    summary: 'Repin each VM of a host whose pins, range or shares are not as they should be',
    description:
      'Only on plain libvirt hosts. It mends overlapping pins, and applies a new core split.',
    reply: z.object({ operations: z.array(operationReply) }),
    status: 202,
    async run({ actor, at }) {
      const ids = await repinHost(actor, at.cluster, at.name);
      return {
        operations: await Promise.all(ids.map((id) => readOperation(actor, at.cluster, { id }))),
      };
    },
  }),
  endpoint({
    id: 'migrateVm',
    route: 'POST /clusters/{cluster}/vms/{vm}/migrate',
    needs: 'operate',
    summary: 'Migrate a VM',
    description: "The VM's explanation ranks the hosts that could take it.",
    body: z.strictObject({
      to: nameSchema,
      from: nameSchema.optional().describe('Nothing is sent if the VM is no longer on this host.'),
      allowCold: z.boolean().default(false).describe('Consent to a move that is not live.'),
    }),
    example: { to: 'cmp-02' },
    reply: operationReply,
    status: 202,
    async run({ actor, at: { cluster, vm }, body: { to, from, allowCold } }) {
      const move = { to, from: from ?? (await getVm(actor, cluster, vm)).host };
      const id = await migrateVm(actor, cluster, vm, move, { allowCold });
      return readOperation(actor, cluster, { id });
    },
  }),
  endpoint({
    id: 'makeRoom',
    route: 'POST /clusters/{cluster}/vms/{vm}/make-room',
    needs: 'operate',
    summary: 'Ask for the fewest moves that let a VM start',
    description:
      'Nothing moves until the plan is run, and its last step starts the VM. The standing recommendation keeps such a plan until the VM has room.',
    reply: planSummaryReply,
    status: 202,
    async run({ actor, at }) {
      const id = await makeRoom(actor, at.cluster, { vmId: at.vm });
      return showPlanSummary(await viewPlan(actor, at.cluster, id));
    },
  }),
  endpoint({
    id: 'withdrawMakeRoom',
    route: 'DELETE /clusters/{cluster}/vms/{vm}/make-room',
    needs: 'operate',
    summary: 'Stop looking for room for a VM',
    run: ({ actor, at }) => withdrawStart(actor, at.cluster, at.vm),
  }),
];
