/* The statements that read Nova's databases. Each row is one JSON object, for `rows.ts` to read. */

export const ROWS_FORMAT = 'headroom-nova-rows';
export const ROWS_VERSION = 1;

export const QUERY_FILE = 'nova-rows.sql';
export const DEFAULT_API_DATABASE = 'nova_api';
export const DEFAULT_CELL_DATABASE = 'nova';

/** All that the statements touch. No user data is among them, nor the addresses in `cell_mappings`. */
const COLUMNS = {
  api: {
    cell_mappings: 'id, uuid, name',
    host_mappings: 'host, cell_id',
    instance_mappings: 'instance_uuid, queued_for_delete',
    request_specs: 'instance_uuid, spec',
  },
  cell: {
    compute_nodes:
      'id, host, deleted, numa_topology, pci_stats, cpu_info, hypervisor_version, stats',
    instances: 'uuid, host, deleted',
    instance_extra: 'instance_uuid, numa_topology, pci_requests, vcpu_model, migration_context',
    pci_devices:
      'compute_node_id, deleted, status, address, parent_addr, numa_node, vendor_id, product_id, dev_type, instance_uuid, request_id',
  },
};

/** Names are checked by `databaseNameSchema`, so none holds a backtick. */
const tableOf = (database: string, table: string) => `\`${database}\`.${table}`;

export function grantStatements(
  apiDatabase: string,
  cellDatabases: string[],
  account: string,
): string[] {
  const grantsOn = (database: string, tables: Record<string, string>) =>
    Object.entries(tables).map(
      ([table, columns]) =>
        `GRANT SELECT (${columns}) ON ${tableOf(database, table)} TO ${account};`,
    );
  return [
    ...grantsOn(apiDatabase, COLUMNS.api),
    ...cellDatabases.flatMap((database) => grantsOn(database, COLUMNS.cell)),
  ];
}

function select(kind: string, fields: Record<string, string>, from = ''): string {
  const pairs = Object.entries({ row: `'${kind}'`, ...fields }).map(
    ([name, value]) => `    '${name}', ${value}`,
  );
  return `SELECT CONVERT(JSON_OBJECT(\n${pairs.join(',\n')}\n  ) USING utf8mb4)${from && `\n  ${from}`}`;
}

/** A part of a column that holds JSON. Each step of the path is a field of one of Nova's objects. */
function json(column: string, ...path: string[]): string {
  const steps = path.map((field) => `."nova_object.data".${field}`);
  return `JSON_EXTRACT(${column}, '$${steps.join('')}')`;
}

/**
 * One statement, so that its rows are of one moment. The first row shows whether a client has
 * doubled the backslashes, and the last that the output is whole.
 */
function statement(selects: string[]): string {
  const begin = select(ROWS_FORMAT, { version: `${ROWS_VERSION}`, quote: `'"'` });
  return [begin, ...selects, select('end', {})].join('\nUNION ALL ');
}

/** With `serverIds`, only the requests of those servers are read. */
export function apiStatement(database: string, serverIds?: string[]): string {
  const table = (name: string) => tableOf(database, name);
  const ids = serverIds?.filter((id) => /^[\w-]+$/.test(id)).map((id) => `'${id}'`);
  const only = ids ? ` AND m.instance_uuid IN (${["''", ...ids].join(', ')})` : '';
  return statement([
    select(
      'cell',
      { host: 'h.host', cell: 'COALESCE(c.name, c.uuid)' },
      `FROM ${table('host_mappings')} h JOIN ${table('cell_mappings')} c ON c.id = h.cell_id`,
    ),
    select(
      'request',
      {
        server: 'r.instance_uuid',
        version: `JSON_EXTRACT(r.spec, '$."nova_object.version"')`,
        zone: json('r.spec', 'availability_zone'),
        is_bfv: json('r.spec', 'is_bfv'),
        hints: json(`JSON_KEYS(r.spec, '$."nova_object.data".scheduler_hints')`),
        disk_format: json('r.spec', 'image', 'disk_format'),
        image: json('r.spec', 'image', 'properties'),
        pci_requests: json('r.spec', 'pci_requests'),
      },
      `FROM ${table('request_specs')} r JOIN ${table('instance_mappings')} m ON m.instance_uuid = r.instance_uuid\n  WHERE COALESCE(m.queued_for_delete, 0) = 0${only}`,
    ),
  ]);
}

export function cellStatement(database: string): string {
  const table = (name: string) => tableOf(database, name);
  return statement([
    select(
      'host',
      {
        host: 'host',
        numa_topology: json('numa_topology'),
        pci_stats: json('pci_stats'),
        cpu_info: json('cpu_info'),
        hypervisor_version: 'hypervisor_version',
        failed_builds: "JSON_EXTRACT(stats, '$.failed_builds')",
      },
      `FROM ${table('compute_nodes')} WHERE deleted = 0`,
    ),
    select(
      'device',
      {
        host: 'n.host',
        address: 'COALESCE(d.parent_addr, d.address)',
        numa_node: 'd.numa_node',
        vendor_id: 'd.vendor_id',
        product_id: 'd.product_id',
        dev_type: 'd.dev_type',
        server: 'd.instance_uuid',
        request: 'd.request_id',
      },
      `FROM ${table('pci_devices')} d JOIN ${table('compute_nodes')} n ON n.id = d.compute_node_id\n  WHERE d.deleted = 0 AND n.deleted = 0 AND d.status IN ('claimed', 'allocated')`,
    ),
    select(
      'server',
      {
        server: 'i.uuid',
        host: 'i.host',
        numa_topology: json('e.numa_topology'),
        pci_requests: json('e.pci_requests'),
        cpu_mode: json('e.vcpu_model', 'mode'),
        cpu_model: json('e.vcpu_model', 'model'),
        moving_from: json('e.migration_context', 'old_numa_topology'),
        moving_to: json('e.migration_context', 'new_numa_topology'),
      },
      `FROM ${table('instances')} i JOIN ${table('instance_extra')} e ON e.instance_uuid = i.uuid\n  WHERE i.deleted = 0 AND i.host IS NOT NULL`,
    ),
  ]);
}

/** For a person to run with the `mysql` client. */
export function queryScript(apiDatabase: string, cellDatabases: string[]): string {
  const statements = [apiStatement(apiDatabase), ...cellDatabases.map(cellStatement)];
  return statements.map((each) => `${each};\n`).join('\n');
}
