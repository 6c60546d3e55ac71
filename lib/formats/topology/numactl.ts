import { firstDuplicate } from '@/lib/model/collections';
import { MAX_CPU_ID, parseCpuSet, sortCpus } from '@/lib/model/cpu-set';
import { invalid } from '@/lib/model/errors';
import { lineError, quote, within } from '../problems';
import { filledLines, type Line, wholeNumber } from '../text/lines';
import { buildTopology, type Topology, type TopologyCell } from './topology';

const AVAILABLE = /^available:\s*(\d+)\s+nodes?\s*\(([^)]*)\)$/i;
const NODE_FACT = /^node\s+(\d+)\s+(cpus|size|free):\s*(.*)$/i;

/** The distance table, which follows the nodes and says nothing that placement needs. */
const DISTANCES =
  /^(node distances:|no distance information available\.?|node[\s\d]*|\d+:[\s\d]*)$/i;

/** The rest of each line, by what it opens with, such as `0 size`. */
type Facts = Map<string, Line>;

export function isNumactl(text: string): boolean {
  return /^\s*(available:\s*\d+\s+node|node\s+\d+\s+cpus:)/i.test(text);
}

/** Reads `numactl -H`, whose first line says which nodes must follow. */
export function readNumactl(text: string): Topology {
  const [first = { number: 1, text: '' }, ...rest] = filledLines(text);
  const ids = within(`line ${first.number}`, () => readNodeIds(first.text));
  const facts = readFacts(rest, new Set(ids));
  const lastLine = (rest.at(-1) ?? first).number;
  const cells = ids.map((id) => readCell(id, facts, lastLine));
  return buildTopology({ format: 'numactl-H', cells });
}

function readNodeIds(text: string): number[] {
  const [, stated, list] = AVAILABLE.exec(text) ?? [];
  if (list === undefined) {
    throw invalid('numactl -H starts with a line such as "available: 2 nodes (0-1)".');
  }
  const ids = parseCpuSet(list);
  if (ids.length !== Number(stated)) throw invalid(`${quote(list)} is not ${stated} nodes.`);
  return ids;
}

function readFacts(lines: Line[], ids: Set<number>): Facts {
  const facts: Facts = new Map();
  for (const { number, text } of lines) {
    if (DISTANCES.test(text)) continue;
    if (AVAILABLE.test(text)) {
      throw lineError(number, 'A second host starts here. Give each host its own file.');
    }
    const [, node, fact, value = ''] = NODE_FACT.exec(text) ?? [];
    if (!fact) {
      throw lineError(number, 'numactl -H prints no such line. It may be wrapped or cut short.');
    }
    if (!ids.has(Number(node))) throw lineError(number, `Node ${node} is not on the first line.`);
    const key = `${Number(node)} ${fact.toLowerCase()}`;
    if (facts.has(key)) throw lineError(number, `"node ${key}" appears twice.`);
    facts.set(key, { number, text: value });
  }
  return facts;
}

function readCell(id: number, facts: Facts, lastLine: number): TopologyCell {
  function read<T>(fact: string, parse: (text: string) => T): T {
    const line = facts.get(`${id} ${fact}`);
    if (!line) throw lineError(lastLine, `"node ${id} ${fact}" is missing: the file is cut short.`);
    return within(`line ${line.number}`, () => parse(line.text));
  }
  return {
    id,
    cpus: read('cpus', readCpuList),
    cores: null,
    memoryKiB: read('size', readSizeKiB),
    pages: null,
  };
}

function readCpuList(text: string): number[] {
  // With --cpu-compress, the CPUs come as ranges and then their count: `0-7, 16-23 (16)`.
  const [, ranges] = /^([\d\s,-]*)\(\d+\)$/.exec(text) ?? [];
  if (ranges !== undefined) return parseCpuSet(ranges);
  const words = text.split(/\s+/).filter((word) => word !== '');
  const cpus = words.map((word) => wholeNumber(word, 'A CPU', MAX_CPU_ID));
  const repeated = firstDuplicate(cpus);
  if (repeated !== undefined) throw invalid(`CPU ${repeated} appears twice.`);
  return sortCpus(cpus);
}

/** numactl writes MB and means MiB. */
function readSizeKiB(text: string): number | null {
  if (text === '<not available>') return null;
  const [, mebibytes] = /^(\d+)\s*MB$/i.exec(text) ?? [];
  if (!mebibytes) throw invalid(`${quote(text)} is not a size such as "65536 MB".`);
  return wholeNumber(mebibytes, 'The size', 2 ** 31 - 1) * 1024;
}
