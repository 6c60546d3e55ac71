import { z } from 'zod';
import {
  createDocument,
  type ZodOpenApiOperationObject,
  type ZodOpenApiPathsObject,
} from 'zod-openapi';
import { rolesThatMay } from '@/lib/model/permissions';
import { API_ROOT, type Endpoint } from './endpoint';
import { SUBJECTS } from './endpoints';
import { ERRORS, errorReply } from './errors';
import { pathSchemaOf, writeHeadersSchema } from './input';

export const OPENAPI_PATH = `${API_ROOT}/openapi.json`;

const SUCCESSES: Record<number, string> = {
  200: 'Done.',
  201: 'Created.',
  202: 'Accepted. The work goes on after this reply.',
  204: 'Done. There is no body.',
};

const json = <Content>(content: Content) => ({ content: { 'application/json': content } });

const FILES = {
  required: true,
  content: { 'multipart/form-data': { schema: z.object({ files: z.array(z.file()) }) } },
};

let document: ReturnType<typeof createDocument> | undefined;

export function openApiDocument(): ReturnType<typeof createDocument> {
  document ??= createDocument(
    {
      openapi: '3.1.0',
      info: {
        title: 'Headroom',
        version: '1',
        description:
          'Replies may gain fields, and their enums may gain values. Nothing is removed.',
      },
      servers: [{ url: '/' }],
      security: [{ apiKey: [] }],
      tags: Object.keys(SUBJECTS).map((name) => ({ name })),
      paths: describePaths(),
      components: {
        securitySchemes: { apiKey: { type: 'http', scheme: 'bearer' } },
        responses: { Error: { description: describeErrors(), ...json({ schema: errorReply }) } },
      },
    },
    {
      override({ jsonSchema, io }) {
        // Or a generated client would refuse a reply that has gained a field.
        if (io === 'output' && jsonSchema.additionalProperties === false)
          delete jsonSchema.additionalProperties;
        // Many validators, Python's among them, cannot compile a pattern with Unicode classes.
        if (jsonSchema.pattern?.includes('\\p{')) delete jsonSchema.pattern;
      },
    },
  );
  return document;
}

function describeErrors(): string {
  const lines = Object.entries(ERRORS).map(
    ([code, [status, meaning]]) => `- ${status} \`${code}\`: ${meaning}`,
  );
  return lines.join('\n');
}

function describePaths(): ZodOpenApiPathsObject {
  const paths: ZodOpenApiPathsObject = {};
  for (const [tag, endpoints] of Object.entries(SUBJECTS)) {
    for (const endpoint of endpoints) {
      const path = API_ROOT + endpoint.path;
      paths[path] = { ...paths[path], [endpoint.method.toLowerCase()]: describe(endpoint, tag) };
    }
  }
  return paths;
}

function describe(endpoint: Endpoint, tag: string): ZodOpenApiOperationObject {
  const { id, method, summary, description, needs, query, body, example, reply, status } = endpoint;
  return {
    operationId: id,
    tags: [tag],
    summary,
    description,
    'x-role': rolesThatMay(needs).at(-1),
    'x-roles': rolesThatMay(needs),
    'x-permission': needs,
    requestParams: {
      path: pathSchemaOf(endpoint),
      ...(query && { query }),
      ...(method !== 'GET' && { header: writeHeadersSchema }),
    },
    requestBody: endpoint.takesFiles
      ? FILES
      : body && { required: !body.safeParse({}).success, ...json({ schema: body, example }) },
    responses: {
      [status]: { description: SUCCESSES[status], ...(reply && json({ schema: reply })) },
      '4XX': { $ref: '#/components/responses/Error' },
      '5XX': { $ref: '#/components/responses/Error' },
    },
  };
}
