import { z } from 'zod';
import { groupBy, propertyOf } from '@/lib/model/collections';
import { invalid, parseInput } from '@/lib/model/errors';
import { amountSchema } from '@/lib/model/fields';
import { cpuInfoSchema } from '../nova/host';
import { within } from '../problems';
import {
  checkVersion,
  freePoolsSchema,
  guestTopologySchema,
  hostTopologySchema,
  imagePropertiesSchema,
  pciRequestsSchema,
  recordedRequestSchema,
} from './objects';
import { ROWS_FORMAT, ROWS_VERSION } from './query';

const ROW_SCHEMAS = {
  cell: z.object({ host: z.string(), cell: z.string() }),
  request: z.object({
    server: z.string(),
    zone: z.string().nullable(),
    is_bfv: z.boolean().nullable(),
    hints: z.array(z.string()).nullable(),
    disk_format: z.string().nullable(),
    image: imagePropertiesSchema.nullable(),
    pci_requests: pciRequestsSchema.nullable(),
  }),
  host: z.object({
    host: z.string(),
    numa_topology: hostTopologySchema.nullable(),
    pci_stats: freePoolsSchema.nullable(),
    cpu_info: cpuInfoSchema,
    hypervisor_version: amountSchema,
    failed_builds: z.coerce.number().int().min(0).catch(0),
  }),
  /** One that a server holds. */
  device: z.object({
    host: z.string(),
    /** For a virtual function, that of its parent. */
    address: z.string(),
    numa_node: z.int().nullable(),
    vendor_id: z.string(),
    product_id: z.string(),
    dev_type: z.string(),
    server: z.string().nullable(),
    request: z.string().nullable(),
  }),
  server: z.object({
    server: z.string(),
    host: z.string(),
    numa_topology: guestTopologySchema.nullable(),
    pci_requests: z.array(recordedRequestSchema).nullable(),
    cpu_mode: z.string().nullable(),
    cpu_model: z.string().nullable(),
    moving_from: guestTopologySchema.nullable(),
    moving_to: guestTopologySchema.nullable(),
  }),
};
type RowKind = keyof typeof ROW_SCHEMAS;
export type Row<Kind extends RowKind> = z.output<(typeof ROW_SCHEMAS)[Kind]>;

/** What the statements of `query.ts` have read. */
export type NovaRows = { [Kind in RowKind]: Row<Kind>[] };

const FIRST_ROW = new RegExp(`"row": ?"${ROWS_FORMAT}"`);

/** A client may print the statement's own text first, as the column's name. */
export function isNovaRows(text: string): boolean {
  return FIRST_ROW.test(text);
}

/** The output of the statements, from a client or from our own connection. */
export function readNovaRows(lines: Iterable<string>): NovaRows {
  const rows: { json: unknown; line: number }[] = [];
  let isEscaped = false;
  let unended = 0;
  let line = 0;
  for (const text of lines) {
    line++;
    // Without the borders of a table, which a client draws for a terminal.
    const object = text
      .trim()
      .replace(/^\||\|$/g, '')
      .trim();
    if (!object.startsWith('{')) continue;
    if (FIRST_ROW.test(object)) isEscaped = object.includes('\\\\"');
    const json = within(`line ${line}`, () =>
      parseRow(isEscaped ? object.replaceAll('\\\\', '\\') : object),
    );
    const kind = propertyOf(json, 'row');
    if (kind === ROWS_FORMAT) {
      checkFormat(json);
      unended++;
    } else if (kind === 'end') unended--;
    else rows.push({ json, line });
  }
  if (unended !== 0)
    throw invalid('The output is cut short: a statement lacks its last row. Run the query again.');

  const byKind = groupBy(rows, ({ json }) => propertyOf(json, 'row'));
  const strange = rows.find(
    ({ json }) => !Object.hasOwn(ROW_SCHEMAS, String(propertyOf(json, 'row'))),
  );
  if (strange) throw invalid(`line ${strange.line}: This is no row of Headroom's query.`);
  function parse<Schema extends z.ZodType>(kind: RowKind, schema: Schema): z.output<Schema>[] {
    return (byKind.get(kind) ?? []).map(({ json }) => {
      const owner = propertyOf(json, 'server') ?? propertyOf(json, 'host');
      return within(`The ${kind} row of ${String(owner).slice(0, 255)}`, () => {
        if (kind === 'request') checkVersion('RequestSpec', propertyOf(json, 'version'));
        return parseInput(schema, json);
      });
    });
  }
  return {
    cell: parse('cell', ROW_SCHEMAS.cell),
    request: parse('request', ROW_SCHEMAS.request),
    host: parse('host', ROW_SCHEMAS.host),
    device: parse('device', ROW_SCHEMAS.device),
    server: parse('server', ROW_SCHEMAS.server),
  };
}

/** Cells on several servers give a file each. */
export function joinRows(all: NovaRows[]): NovaRows {
  return {
    cell: all.flatMap((rows) => rows.cell),
    request: all.flatMap((rows) => rows.request),
    host: all.flatMap((rows) => rows.host),
    device: all.flatMap((rows) => rows.device),
    server: all.flatMap((rows) => rows.server),
  };
}

function parseRow(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw invalid('This row is damaged or cut short. Run the query again.');
  }
}

function checkFormat(json: unknown): void {
  if (propertyOf(json, 'version') === ROWS_VERSION) return;
  throw invalid(
    "This is the output of another release's query. Take the query from the Import page.",
  );
}
