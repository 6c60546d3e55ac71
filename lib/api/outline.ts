import type { Permission } from '@/lib/model/permissions';
import { openApiDocument } from './openapi';

/*
 * The OpenAPI document as flat tables, for the reference page. Swagger UI and RapiDoc each fail the
 * console's accessibility checks in over a hundred places, and load images that its policy refuses.
 */

interface Schema {
  $ref?: string;
  type?: string | string[];
  format?: string;
  title?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  example?: string;
}

type Content = { 'application/json': { schema: Schema; example?: object } };

interface Operation {
  operationId: string;
  tags: string[];
  summary: string;
  description?: string;
  'x-roles': string[];
  'x-permission': Permission;
  parameters?: { name: string; in: string; required?: boolean; schema: Schema }[];
  requestBody?: { content: Content };
  responses: Record<string, { content?: Content }>;
}

interface Document {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

export interface Field {
  /** Such as `cells[].pages[].total`. */
  path: string;
  type: string;
  required: boolean;
  /** As JSON. */
  default?: string;
  description?: string;
}

export interface OperationOutline {
  id: string;
  subject: string;
  method: string;
  path: string;
  roles: string[];
  needs: Permission;
  summary: string;
  description?: string;
  query: Field[];
  /** Each kind of body that it takes. */
  bodies: { title?: string; fields: Field[] }[];
  status: string;
  reply: Field[];
  curl: string;
}

function document(): Document {
  return openApiDocument() as unknown as Document;
}

export function outlineOperations(): OperationOutline[] {
  return Object.entries(document().paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, each]) => outline(method.toUpperCase(), path, each)),
  );
}

function outline(method: string, path: string, operation: Operation): OperationOutline {
  const { operationId: id, tags, summary, description, parameters = [] } = operation;
  const body = operation.requestBody?.content['application/json'];
  const [status = '', success] = Object.entries(operation.responses)[0] ?? [];
  const query = parameters.filter((each) => each.in === 'query');
  const needed = query.flatMap((each) =>
    each.required ? `${each.name}=${each.schema.example}` : [],
  );
  const address = path.replace(/\{(\w+)\}/g, (_, name) => `$${name.toUpperCase()}`);
  const curl = [
    `curl -H "Authorization: Bearer $HEADROOM_KEY"${method === 'GET' ? '' : ` -X ${method}`}`,
    `"$HEADROOM_URL${address}${needed.length > 0 ? `?${needed.join('&')}` : ''}"`,
    ...(body ? [`--json '${JSON.stringify(body.example)}'`] : []),
    ...(operation.requestBody && !body ? ['-F files=@FILE'] : []),
  ];
  return {
    ...{ id, method, path, summary, description, status },
    subject: tags.join(),
    roles: operation['x-roles'],
    needs: operation['x-permission'],
    query: query.map(({ name, schema, required = false }) => fieldOf(name, schema, required)),
    bodies: optionsOf(body?.schema).map((each) => ({ title: each.title, fields: fieldsIn(each) })),
    reply: fieldsIn(success?.content?.['application/json'].schema),
    curl: curl.join(' \\\n  '),
  };
}

function optionsOf(schema: Schema | undefined): Schema[] {
  if (!schema) return [];
  if (schema.$ref) return optionsOf(document().components.schemas[schema.$ref.replace(/.*\//, '')]);
  return (schema.anyOf ?? schema.oneOf)?.flatMap(optionsOf) ?? [schema];
}

/** The fields of each kind in a union are marked with that kind, as in `goal<drain>.hosts`. */
function fieldsIn(schema: Schema | undefined, path = ''): Field[] {
  const options = optionsOf(schema).filter(({ type }) => type !== 'null');
  return options.flatMap(({ items, properties = {}, required = [] }) => {
    if (items) return fieldsIn(items, `${path}[]`);
    const kind = Object.values(properties).find((each) => each.const !== undefined)?.const;
    const parent = options.length > 1 && kind ? `${path}<${kind}>` : path;
    return Object.entries(properties).flatMap(([name, child]) => {
      const own = parent ? `${parent}.${name}` : name;
      return [fieldOf(own, child, required.includes(name)), ...fieldsIn(child, own)];
    });
  });
}

function fieldOf(path: string, schema: Schema, required: boolean): Field {
  const byDefault = JSON.stringify(schema.default ?? null);
  const isPlain = schema.default !== undefined && byDefault.length <= 20;
  return {
    path,
    type: typeOf(schema),
    required,
    default: isPlain ? byDefault : undefined,
    description: schema.description ?? optionsOf(schema)[0]?.description,
  };
}

function typeOf(schema: Schema): string {
  const types = optionsOf(schema).flatMap((each) => {
    const values = each.const === undefined ? each.enum : [each.const];
    if (values) return values.map((value) => JSON.stringify(value));
    if (each.items) return `list of ${typeOf(each.items)}`;
    const { additionalProperties: entry } = each;
    if (typeof entry === 'object' && !each.properties) return `map of ${typeOf(entry)}`;
    return each.format ?? each.type ?? 'anything';
  });
  return [...new Set(types)].join(' | ');
}
