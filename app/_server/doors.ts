import { revalidatePath } from 'next/cache';
import { notFound, redirect, unstable_rethrow } from 'next/navigation';
import type { ActionResult, Failure } from '@/components/ui/action-result';
import { isAwaitingApproval } from '@/lib/model/approval';
import { isHeadroomError } from '@/lib/model/errors';
import { withFieldName } from '@/lib/model/field-names';
import { approvalPath } from '@/lib/model/paths';
import type { Actor } from '@/lib/model/user';
import { reportFault } from '@/lib/services/health';
import { pathAskedFor } from '@/lib/services/people/visit';
import { type FormReader, readForm } from './form';
import { requireActor } from './session';
import { signInPath } from './sign-on';

/* The three ways in: pages, server actions and routes. Each turns a service's error into its own. */

/** For a page. What the actor may not see looks the same as what does not exist. */
export async function load<T>(read: (actor: Actor) => Promise<T> | T): Promise<T> {
  try {
    return await read(await requireActor());
  } catch (error) {
    if (isHeadroomError(error, 'unauthenticated')) redirect(signInPath(pathAskedFor()));
    if (isHeadroomError(error, 'not-found') || isHeadroomError(error, 'forbidden')) notFound();
    throw error;
  }
}

/** For a question in a page's address. One that cannot be answered gives the reason. */
export function loadOrRefusal<T>(read: (actor: Actor) => Promise<T>): Promise<T | string> {
  return load(async (actor) => {
    try {
      return await read(actor);
    } catch (error) {
      if (!isHeadroomError(error, 'invalid') && !isHeadroomError(error, 'conflict')) throw error;
      return withFieldName(error);
    }
  });
}

// biome-ignore lint/suspicious/noConfusingVoidType: most actions return nothing
type Destination = Promise<string | void>;

/** For a server action. If `work` gives an address, the browser goes there. */
export function act(work: (actor: Actor) => Destination): Promise<ActionResult> {
  return actSignedOut(async () => work(await requireActor()));
}

export function actOnForm(
  data: FormData,
  work: (actor: Actor, form: FormReader) => Destination,
): Promise<ActionResult> {
  return act((actor) => work(actor, readForm(data)));
}

export async function actSignedOut(work: () => Destination): Promise<ActionResult> {
  let next: Awaited<Destination>;
  try {
    next = await work();
  } catch (error) {
    if (!isAwaitingApproval(error)) return toFailure(error);
    next = approvalPath(error.cluster, error.approvalId);
  }
  revalidatePath('/', 'layout');
  if (next) redirect(next);
}

const STATUS: Record<Failure['code'], number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  stale: 409,
  unconfirmed: 409,
  'needs-approval': 409,
  fault: 500,
};

/** For a route. */
export async function respond(answer: (actor: Actor) => Promise<Response>): Promise<Response> {
  try {
    return await answer(await requireActor());
  } catch (error) {
    const failure = toFailure(error);
    return Response.json(failure, { status: STATUS[failure.code] });
  }
}

/** For a route with parameters in its path. */
export function route<Key extends string>(
  answer: (actor: Actor, at: Record<Key, string>) => Promise<Response>,
) {
  return (_request: Request, { params }: { params: Promise<Record<Key, string>> }) =>
    respond(async (actor) => answer(actor, await params));
}

export function download(fileName: string, type: string, body: string): Response {
  const safeName = fileName.replace(/[^\w.-]/g, '_');
  return new Response(body, {
    headers: {
      'content-type': `${type}; charset=utf-8`,
      'content-disposition': `attachment; filename="${safeName}"`,
    },
  });
}

function toFailure(error: unknown): Failure {
  unstable_rethrow(error);
  if (isHeadroomError(error)) {
    const { code, message, field, details } = error;
    return { code, message, field, details };
  }
  return { code: 'fault', message: reportFault(error), details: [] };
}
