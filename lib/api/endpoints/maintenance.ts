import { runRequestSchema } from '@/lib/planner/rolling/request';
import {
  amendmentSchema,
  amendRun,
  cancelRun,
  createRun,
  discardRun,
  handOverAgain,
  includeHost,
  markDone,
  pauseRun,
  skipHost,
  startRun,
} from '@/lib/services/maintenance/control';
import { listRuns, viewRun } from '@/lib/services/maintenance/view';
import { endpoint } from '../endpoint';
import { pageOf, pageQuery, pickPage } from '../paging';
import { runReply, runSummaryReply } from '../replies/maintenance';

const RUN = '/clusters/{cluster}/maintenance-runs/{run}';

interface Words {
  id: string;
  summary: string;
  description: string;
}

function runAction(segment: 'start' | 'pause' | 'cancel', act: typeof startRun, words: Words) {
  return endpoint({
    ...words,
    route: `POST ${RUN}/${segment}`,
    needs: 'operate',
    reply: runReply,
    status: 202,
    async run({ actor, at }) {
      await act(actor, at.cluster, at.run);
      return viewRun(actor, at.cluster, at.run);
    },
  });
}

function hostAction(
  segment: 'skip' | 'include' | 'done' | 'hand-over',
  act: typeof skipHost,
  words: Words,
) {
  return endpoint({
    ...words,
    route: `POST ${RUN}/hosts/{host}/${segment}`,
    needs: 'operate',
    reply: runReply,
    status: 202,
    async run({ actor, at }) {
      await act(actor, at.cluster, at.run, at.host);
      return viewRun(actor, at.cluster, at.run);
    },
  });
}

export const maintenanceEndpoints = [
  endpoint({
    id: 'listMaintenanceRuns',
    route: 'GET /clusters/{cluster}/maintenance-runs',
    summary: 'List the latest 200 maintenance runs',
    query: pageQuery,
    reply: pageOf(runSummaryReply),
    run: async ({ actor, at, query }) =>
      pickPage(query, await listRuns(actor, at.cluster), ({ id }) => id),
  }),
  endpoint({
    id: 'createMaintenanceRun',
    route: 'POST /clusters/{cluster}/maintenance-runs',
    needs: 'operate',
    summary: 'Plan rolling maintenance of some hosts',
    description:
      'The hosts match all of `hosts`, `aggregate`, `zone` and `trait` that are given. Read it until `isPlanning` is false. Nothing moves until it is started.',
    body: runRequestSchema,
    example: { reason: 'Kernel update', aggregate: 'rack-1', maxHostsOut: 2 },
    reply: runReply,
    status: 202,
    run: async ({ actor, at, body }) =>
      viewRun(actor, at.cluster, await createRun(actor, at.cluster, body)),
  }),
  endpoint({
    id: 'getMaintenanceRun',
    route: `GET ${RUN}`,
    summary: 'Read a maintenance run with its waves',
    reply: runReply,
    run: ({ actor, at }) => viewRun(actor, at.cluster, at.run),
  }),
  endpoint({
    id: 'discardMaintenanceRun',
    route: `DELETE ${RUN}`,
    needs: 'operate',
    summary: 'Discard a run that has not begun, or has ended',
    run: ({ actor, at }) => discardRun(actor, at.cluster, at.run),
  }),
  endpoint({
    id: 'amendMaintenanceRun',
    route: `POST ${RUN}/amend`,
    needs: 'operate',
    summary: 'Change what a run may do to VMs, and plan its rest again',
    body: amendmentSchema,
    example: { failureReserve: false },
    reply: runReply,
    status: 202,
    async run({ actor, at, body }) {
      await amendRun(actor, at.cluster, at.run, body);
      return viewRun(actor, at.cluster, at.run);
    },
  }),
  runAction('start', startRun, {
    id: 'startMaintenanceRun',
    summary: 'Start or resume a run',
    description: 'It keeps to its start time and its window.',
  }),
  runAction('pause', pauseRun, {
    id: 'pauseMaintenanceRun',
    summary: 'Pause a run',
    description: 'The hosts that have been handed over still come back.',
  }),
  runAction('cancel', cancelRun, {
    id: 'cancelMaintenanceRun',
    summary: 'Cancel a run',
    description:
      'The hosts that are being emptied return to service, and the others once they are done.',
  }),
  hostAction('done', markDone, {
    id: 'markHostDone',
    summary: 'Say that the work on a host is done',
    description: 'It returns to service once the cloud has heard from it.',
  }),
  hostAction('skip', skipHost, {
    id: 'skipHost',
    summary: 'Go on without a host',
    description: 'One that has been handed over stays in maintenance.',
  }),
  hostAction('include', includeHost, {
    id: 'includeHost',
    summary: 'Take back the skip of a host',
    description: 'Only until the run begins. Any approval of the run is withdrawn.',
  }),
  hostAction('hand-over', handOverAgain, {
    id: 'handOverHostAgain',
    summary: "Call a host's webhook again",
    description: 'The host is checked anew, and the earlier token no longer works.',
  }),
];
