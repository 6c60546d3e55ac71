import {
  clampPage,
  type ListQuery,
  PAGE_SIZE,
  type Page,
  SHORTEST_ID_PART,
} from '@/lib/model/listing';
import type { OperationKind, OperationView } from '@/lib/model/operation';
import type { Actor } from '@/lib/model/user';
import type { Prisma } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { authorise } from '../access';
import { containing, matchingEveryWord } from '../store/search';

const RECENT_MS = 10 * 60_000;

export interface FoundOperation extends OperationView {
  planId: string | null;
  planStep: number | null;
  maintenanceId: string | null;
}

/** Newest first, unless `rest` says otherwise. Checks no permission. */
export async function findOperations(
  where: Prisma.OperationWhereInput,
  rest: Pick<Prisma.OperationFindManyArgs, 'orderBy' | 'skip' | 'take'> = {},
): Promise<FoundOperation[]> {
  const rows = await runtime().db.operation.findMany({
    where,
    orderBy: { createdAt: 'desc' },
    ...rest,
    omit: {
      clusterId: true,
      attempt: true,
      waitsFor: true,
      leaderId: true,
      receipt: true,
      heardAt: true,
    },
    include: { cluster: { select: { name: true } } },
  });
  return rows.map((row) => ({
    ...row,
    cluster: row.cluster.name,
    createdAt: row.createdAt.toISOString(),
    sentAt: row.sentAt?.toISOString() ?? null,
    finishedAt: row.finishedAt?.toISOString() ?? null,
  }));
}

/** For the task drawer: all running work, then what has just ended. */
export async function listTasks(actor: Actor): Promise<OperationView[]> {
  authorise(actor, 'see-clusters');
  const since = new Date(Date.now() - RECENT_MS);
  return findOperations(
    { OR: [{ finishedAt: null }, { finishedAt: { gt: since } }] },
    {
      orderBy: [{ finishedAt: { sort: 'desc', nulls: 'first' } }, { createdAt: 'desc' }],
      take: 100,
    },
  );
}

export async function listUnfinished(actor: Actor, cluster: string): Promise<OperationView[]> {
  authorise(actor, 'see-clusters');
  return findOperations({ cluster: { name: cluster }, finishedAt: null });
}

export async function listOperations(
  actor: Actor,
  query: ListQuery,
  kind?: OperationKind,
): Promise<Page<OperationView>> {
  authorise(actor, 'see-clusters');
  const { where, orderBy } = selectionOf(query, kind);
  const total = await runtime().db.operation.count({ where });
  const page = clampPage(query.page, total);
  const rows = await findOperations(where, {
    orderBy,
    skip: (page - 1) * PAGE_SIZE,
    take: PAGE_SIZE,
  });
  return { rows, total, page };
}

/** Every page of `listOperations`, for an export. */
export async function listAllOperations(
  actor: Actor,
  query: ListQuery,
  kind?: OperationKind,
): Promise<OperationView[]> {
  authorise(actor, 'see-clusters');
  const { where, orderBy } = selectionOf(query, kind);
  return findOperations(where, { orderBy });
}

function selectionOf(
  { search, sort, descending }: ListQuery,
  kind: OperationKind | undefined,
): { where: Prisma.OperationWhereInput; orderBy: Prisma.OperationOrderByWithRelationInput[] } {
  const column = ['vmName', 'sourceHost', 'targetHost', 'state', 'requestedBy'].find(
    (name) => name === sort,
  );
  return {
    where: {
      kind,
      ...matchingEveryWord(search, waysToMatch),
    },
    orderBy: [{ [column ?? 'createdAt']: descending ? 'desc' : 'asc' }, { id: 'asc' }],
  };
}

/** The words that a row shows for what is no text in the database. */
const SHOWN_AS: [string, Prisma.OperationWhereInput][] = [
  ['start on', { kind: 'start' }],
  ['stop', { kind: 'stop' }],
  ['migrate migration from to', { kind: 'migrate' }],
  ['evict from', { kind: 'evict' }],
  ['delete', { kind: 'delete' }],
  ['evacuate evacuation from to', { kind: 'evacuate' }],
  ['resize to', { kind: 'resize' }],
  ['confirm the resize of', { kind: 'confirm' }],
  ['revert the resize of', { kind: 'revert' }],
  ['repin on', { kind: 'repin' }],
  ['keep out of service while it is evacuated', { kind: 'fence' }],
  ['return to service', { kind: 'enable' }],
  ['put into maintenance', { kind: 'maintenance' }],
  ['put on standby', { kind: 'standby' }],
  ['cold (cold)', { cold: true }],
  ['queued', { state: 'queued' }],
  ['running', { state: { in: ['sending', 'running'] } }],
  ['done succeeded', { state: 'succeeded' }],
  ['failed', { state: 'failed' }],
  ['cancelled canceled by', { state: 'cancelled' }],
  ['cancelling', { cancelRequested: true, finishedAt: null }],
  ['outcome unknown', { outcomeUnknown: true, finishedAt: null }],
];

function waysToMatch(word: string): Prisma.OperationWhereInput[] {
  const shown = SHOWN_AS.filter(([words]) =>
    words.split(' ').some((each) => each.startsWith(word)),
  );
  return [
    ...containing(word, [
      'vmName',
      'sourceHost',
      'targetHost',
      'flavorName',
      'requestedBy',
      'cancelledBy',
      'error',
    ]),
    ...containing(word, word.length >= SHORTEST_ID_PART ? ['vmId'] : []),
    { cluster: { OR: containing(word, ['name']) } },
    ...shown.map(([, filter]) => filter),
  ];
}
