import { propertyOf } from '@/lib/model/collections';
import { invalid, parseInput } from '@/lib/model/errors';
import { count, formatMiB } from '@/lib/model/words';
import { readDomain, withoutPasswords } from './domain/read';
import { MAX_FILE_BYTES, MAX_HOST_FILE_BYTES } from './limits';
import { isNovaConf, readNovaConf } from './nova-conf/read';
import { topologyFromNova } from './nova-database/layout';
import { hostTopologySchema, isNovaObject } from './nova-database/objects';
import { isNovaRows, readNovaRows } from './nova-database/rows';
import { foreignFile, within } from './problems';
import type { Reading } from './reading';
import { SNAPSHOT_FORMAT } from './snapshot/schema';
import { readSnapshot } from './snapshot-file';
import { gridsOfBoxes, isBoxTable } from './table/from-box';
import { gridOfCsv } from './table/from-csv';
import { gridOfJson } from './table/from-json';
import type { Grid } from './table/grid';
import { readTable } from './table/read-table';
import { decodeText } from './text/decode';
import { parseJson } from './text/json';
import { lineNumberAt } from './text/lines';
import { blankShellLines } from './text/shell-lines';
import { parseXml } from './text/xml';
import { readCapabilities } from './topology/capabilities';
import { readLscpu, tableOfLscpuJson } from './topology/lscpu';
import { isLscpuSummary, readLscpuJson, readLscpuSummary } from './topology/lscpu-summary';
import { findLscpuHeader } from './topology/lscpu-table';
import { isNumactl, readNumactl } from './topology/numactl';
import type { Topology } from './topology/topology';

export { describeReading, summariseReading } from './describe-reading';
export { MAX_FILE_BYTES, type Reading };

const KINDS =
  'Headroom reads its own snapshots, lists from the openstack client, tables of hosts, flavors, VMs or usage, nova.conf, rows of Nova’s database, and the output of virsh capabilities, virsh dumpxml, lscpu and numactl -H.';

/** Tells the kind of a file from its content, never from its name, and reads it. */
export function readFile(name: string, bytes: Uint8Array): Reading {
  return within(name, () => {
    checkSize(bytes, MAX_FILE_BYTES, 'a file');
    const { text: decoded, notes } = decodeText(bytes);
    const text = blankShellLines(decoded);
    if (text.trim() === '') throw invalid('The file is empty.');
    if (isNovaRows(text))
      return { kind: 'nova-rows', file: name, rows: readNovaRows(text.split('\n')) };
    if (/^\s*(\{|\[\s*[{\]])/.test(text)) return withNotes(readJson(name, text), notes);
    if (isBoxTable(text)) return withNotes(readGrids(name, gridsOfBoxes(text)), notes);
    const grid = gridOfCsv(text);
    if (grid) return withNotes(readGrids(name, [grid]), notes);

    checkSize(bytes, MAX_HOST_FILE_BYTES, 'any file but a snapshot or a table');
    if (/^\s*</.test(text)) return readXml(name, text);
    const topology = readTopology(text);
    if (topology) return { kind: 'topology', file: name, topology };
    if (isNovaConf(text)) return { kind: 'nova-conf', file: name, conf: readNovaConf(text) };
    const hint = nearMissHint(text);
    if (hint) throw invalid(`${hint} ${KINDS}`);
    throw foreignFile(`The start of this file is not that of a known kind. ${KINDS}`);
  });
}

/** Only tables get a note on their encoding: that of a nova.conf could quote a password. */
function withNotes(reading: Reading, notes: string[]): Reading {
  if (reading.kind === 'tables') reading.tables[0]?.notes.push(...notes);
  return reading;
}

function checkSize(bytes: Uint8Array, limit: number, what: string): void {
  if (bytes.length <= limit) return;
  throw invalid(`The file is larger than ${formatMiB(limit / 1024 ** 2)}, the limit for ${what}.`);
}

function readJson(file: string, text: string): Reading {
  const json = parseJson(text);
  if (propertyOf(json, 'format') !== undefined)
    return { kind: 'snapshot', file, snapshot: readSnapshot(json) };
  const topology = readJsonTopology(json);
  if (topology) return { kind: 'topology', file, topology };
  const table = readTable(file, gridOfJson(json));
  if (table) return { kind: 'tables', file, tables: [table] };
  throw foreignFile(
    `This is not a snapshot, as it lacks "format": "${SNAPSHOT_FORMAT}". Nor is it a list that Headroom reads.`,
  );
}

/** Null stands for a sheet without a header that we know. */
export function readGrids(file: string, grids: (Grid | null)[]): Reading {
  const tables = grids.flatMap((grid) => (grid && readTable(file, grid)) ?? []);
  const [first] = tables;
  if (!first) throw foreignFile(`No table here has columns that Headroom knows. ${KINDS}`);
  const unread = grids.length - tables.length;
  if (unread > 0)
    first.notes.push(`Of no known kind, and left out: ${count(unread, 'more table')}.`);
  return { kind: 'tables', file, tables };
}

function readXml(file: string, text: string): Reading {
  const document = parseXml(text);
  const domain = readDomain(document);
  if (domain) return { kind: 'domain', file, domain, xml: withoutPasswords(text) };
  return { kind: 'topology', file, topology: readCapabilities(document) };
}

function readTopology(text: string): Topology | undefined {
  if (isNumactl(text)) return readNumactl(text);
  if (isLscpuSummary(text)) return readLscpuSummary(text);
  const header = findLscpuHeader(text);
  return header && readLscpu(text, header);
}

function readJsonTopology(json: unknown): Topology | undefined {
  if (isNovaObject(json, 'NUMATopology'))
    return topologyFromNova(parseInput(hostTopologySchema, json));
  const [summary, rows] = [propertyOf(json, 'lscpu'), propertyOf(json, 'cpus')];
  if (Array.isArray(summary)) return readLscpuJson(summary);
  return Array.isArray(rows) ? readTopology(tableOfLscpuJson(rows)) : undefined;
}

function nearMissHint(text: string): string | undefined {
  const json = text.search(/^[[{]\n\s+["{]/m);
  if (json !== -1)
    return `JSON starts on line ${lineNumberAt(text, json)}: remove what is above it.`;
  if (/^\S+ ?[:：]\s+(x86_64|aarch64|ppc64le|s390x)$/m.test(text))
    return 'This lscpu is in another language, or cut short. Run LC_ALL=C lscpu -p.';
  if (/^\s*\d+,\d*,/.test(text))
    return 'The comment that names the columns of lscpu -p is missing.';
  if (/^\[DEFAULT\]/m.test(text)) return 'This file sets nothing that marks it as a nova.conf.';
  return undefined;
}
