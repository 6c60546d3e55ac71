import { z } from 'zod';
import { type Project, type Quota, type QuotaKey, quotaSchema } from './cluster';
import { pick } from './collections';
import { DAY_MS, dateSchema } from './dates';
import { labelSchema } from './fields';
import { may } from './permissions';
import type { Actor } from './user';

/** What a project may use. A request asks for all of it, not for a difference. */
export const allocationSchema = z
  .strictObject({
    quota: quotaSchema.prefault({}),
    /** The classes that need a grant. */
    classes: z.array(labelSchema).max(100).default([]),
    /** Null is as soon as it is approved. */
    startsOn: dateSchema.nullable().default(null),
    endsOn: dateSchema.nullable().default(null),
  })
  .refine(({ startsOn, endsOn }) => !startsOn || !endsOn || startsOn <= endsOn, {
    path: ['endsOn'],
    error: 'The end is before the start.',
  });
export type Allocation = z.output<typeof allocationSchema>;

export function allocationOf({ quota, classes, endsOn }: Project): Allocation {
  return { quota, classes, startsOn: null, endsOn };
}

/** `allocation`, with each thing that changed from `before` to `after` as it is in `after`. */
export function withChanges(
  allocation: Allocation,
  before: Allocation,
  after: Allocation,
): Allocation {
  const quota = { ...allocation.quota };
  for (const key of Object.keys(quota) as QuotaKey[]) {
    if (after.quota[key] !== before.quota[key]) quota[key] = after.quota[key];
  }
  const lost = classesBeyond(before, after);
  const kept = allocation.classes.filter((name) => !lost.includes(name));
  return {
    ...allocation,
    quota,
    classes: [...new Set([...kept, ...classesBeyond(after, before)])],
    endsOn: after.endsOn === before.endsOn ? allocation.endsOn : after.endsOn,
  };
}

/** A request, with all that it had left as it was in `before` as that now is in `after`. */
export function followingUnasked(
  requested: Allocation,
  before: Allocation,
  after: Allocation,
): Allocation {
  const quota = { ...requested.quota };
  for (const key of Object.keys({ ...quota, ...after.quota }) as QuotaKey[]) {
    if (requested.quota[key] === before.quota[key]) Object.assign(quota, pick(after.quota, [key]));
  }
  return {
    ...requested,
    quota,
    classes: classesBeyond(requested, { classes: classesBeyond(before, after) }),
    endsOn: requested.endsOn === before.endsOn ? after.endsOn : requested.endsOn,
  };
}

/** The classes that the first has and the second lacks. */
export function classesBeyond(
  some: Pick<Allocation, 'classes'>,
  other: Pick<Allocation, 'classes'>,
): string[] {
  return some.classes.filter((name) => !other.classes.includes(name));
}

const TRIAL_PREFIX = 'pt-';
const TRIAL_QUOTA = { vcpus: 4, memoryMiB: 4096 };

export function isTrial(projectName: string): boolean {
  return projectName.startsWith(TRIAL_PREFIX);
}

/** For a new project. A limit that was entered stands. */
export function withTrialQuota(project: Project): Project {
  if (!isTrial(project.name)) return project;
  const { quota } = project;
  return {
    ...project,
    quota: {
      ...quota,
      vcpus: quota.vcpus ?? TRIAL_QUOTA.vcpus,
      memoryMiB: quota.memoryMiB ?? TRIAL_QUOTA.memoryMiB,
    },
  };
}

/** The first field in which `granted` goes beyond `asked`, as a form names it. */
export function firstExcess(granted: Allocation, asked: Allocation): string | undefined {
  const keys = Object.keys(granted.quota) as (keyof Quota)[];
  const key = keys.find(
    (each) => (granted.quota[each] ?? Infinity) > (asked.quota[each] ?? Infinity),
  );
  if (key) return `quota.${key}`;
  if (granted.classes.some((name) => !asked.classes.includes(name))) return 'classes';
  if (asked.endsOn && (!granted.endsOn || granted.endsOn > asked.endsOn)) return 'endsOn';
  if (asked.startsOn && (!granted.startsOn || granted.startsOn < asked.startsOn)) return 'startsOn';
  return undefined;
}

export type RequestState = 'submitted' | 'questioned' | 'approved' | 'declined' | 'withdrawn';

export const OPEN_STATES: RequestState[] = ['submitted', 'questioned'];

export const REQUEST_STATE_LABELS: Record<RequestState, string> = {
  submitted: 'Waiting for review',
  questioned: 'Needs information',
  approved: 'Approved',
  declined: 'Declined',
  withdrawn: 'Withdrawn',
};

export type RequestAction = 'approve' | 'ask' | 'decline' | 'revise' | 'withdraw';

/** What the rules need to know of a request, and of the actor's part in it. */
export interface RequestStanding {
  state: RequestState;
  /** The actor wrote some of it, or belongs to its project. */
  isOwn: boolean;
  /** The actor speaks for its project. */
  mayEdit: boolean;
}

/** Why an action is unavailable, or null if it is available. Buttons and services both ask here. */
export function whyNotOnRequest(
  action: RequestAction,
  actor: Actor,
  request: RequestStanding,
): string | null {
  const { state, isOwn, mayEdit } = request;
  if (!OPEN_STATES.includes(state)) return `This request has been ${state}.`;
  if (action === 'revise' || action === 'withdraw') {
    return mayEdit ? null : "Only the project's managers may change its request.";
  }
  if (!may(actor, 'decide-requests')) return 'Only a reviewer decides.';
  if (isOwn) return 'Nobody decides their own request.';
  return state === 'questioned' && action === 'ask'
    ? 'A question is already waiting for its answer.'
    : null;
}

const AGES = [
  { days: 21, label: 'Overdue' },
  { days: 14, label: 'Warning' },
  { days: 7, label: 'Attention' },
] as const;

export function ageOf(
  submittedAt: Date,
  now: Date,
): { days: number; label: (typeof AGES)[number]['label'] | null } {
  const days = Math.floor((now.getTime() - submittedAt.getTime()) / DAY_MS);
  return { days, label: AGES.find((age) => days >= age.days)?.label ?? null };
}
