import type { z } from 'zod';
import type { InputFile } from '@/lib/formats/reading';
import type { Permission } from '@/lib/model/permissions';
import type { Caller } from '@/lib/services/api/authenticate';

export const API_ROOT = '/api/v1';
const LARGEST_BODY_BYTES = 1024 ** 2;

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

type ParameterOf<Route> = Route extends `${string}{${infer Name}}${infer Rest}`
  ? Name | ParameterOf<Rest>
  : never;

/** A reply in a file format of its own, which is sent as its writer wrote it. */
export class JsonText {
  constructor(readonly json: string) {}
}

interface Call<Route, Query, Body> extends Caller {
  at: Record<ParameterOf<Route>, string>;
  query: Query;
  body: Body;
  /** The body as it was sent. */
  bytes: Uint8Array;
  files: InputFile[];
}

interface Declaration<Route, Query, Body, Reply> {
  /** OpenAPI's `operationId`, from which generated clients take their method names. */
  id: string;
  route: Route;
  summary: string;
  description?: string;
  /** Unless given, `see-clusters` for a GET and else `configure`. The service still decides. */
  needs?: Permission;
  query?: Query;
  body?: Body;
  /** A body that works. Tests send it, and spoil each of its fields in turn. */
  example?: NoInfer<z.input<Body>> & Record<string, unknown>;
  largestBodyBytes?: number;
  /** The body is a form with files, as `curl -F files=@FILE` sends it, and no JSON. */
  takesFiles?: boolean;
  /** Its reply is shown once, so an Idempotency-Key does not keep it. */
  givesSecret?: boolean;
  /** Whatever `run` gives is cut down to this. Without it the reply has no body. */
  reply?: Reply;
  /** 202 says that the work goes on after the reply. */
  status?: 201 | 202;
  run(
    call: Call<Route, z.output<Query>, z.output<Body>>,
  ): Promise<NoInfer<Reply extends z.ZodVoid ? unknown : z.input<Reply> | JsonText>>;
}

export interface Endpoint
  extends Omit<Declaration<string, z.ZodObject, z.ZodType, z.ZodType>, 'route' | 'status' | 'run'> {
  method: Method;
  path: string;
  needs: Permission;
  status: number;
  largestBodyBytes: number;
  run(call: Call<`{${string}}`, unknown, unknown>): Promise<unknown>;
}

/** Declares an operation once, for routing, validation and the OpenAPI document alike. */
export function endpoint<
  Route extends `${Method} /${string}`,
  Query extends z.ZodObject,
  Body extends z.ZodType,
  Reply extends z.ZodType = z.ZodVoid,
>({ route, run, ...declared }: Declaration<Route, Query, Body, Reply>): Endpoint {
  const [method, path] = route.split(' ') as [Method, string];
  return {
    needs: method === 'GET' ? 'see-clusters' : 'configure',
    status: declared.reply ? 200 : 204,
    largestBodyBytes: LARGEST_BODY_BYTES,
    ...declared,
    method,
    path,
    run: run as Endpoint['run'],
  };
}

/** The name in a segment such as `{cluster}`. */
export function parameterIn(segment: string): string | undefined {
  return /^\{(\w+)\}$/.exec(segment)?.[1];
}
