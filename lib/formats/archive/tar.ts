import { invalid } from '@/lib/model/errors';
import type { InputFile } from '../reading';
import type { UnpackBudget } from './budget';

const BLOCK = 512;
const FIELDS = {
  name: [0, 100],
  size: [124, 136],
  checksum: [148, 156],
  type: [156, 157],
  magic: [257, 263],
  prefix: [345, 500],
} as const;

const decoder = new TextDecoder();

function textOf(bytes: Uint8Array): string {
  const end = bytes.indexOf(0);
  return decoder.decode(end === -1 ? bytes : bytes.subarray(0, end));
}

function fieldOf(header: Uint8Array, field: keyof typeof FIELDS): string {
  return textOf(header.subarray(...FIELDS[field]));
}

export function isTar(bytes: Uint8Array): boolean {
  return bytes.length >= BLOCK && fieldOf(bytes, 'magic').trim() === 'ustar';
}

/** The plain files of a ustar, GNU or pax archive. Links are not followed. */
export function readTar(bytes: Uint8Array, budget: UnpackBudget): InputFile[] {
  const files: InputFile[] = [];
  let longName: string | undefined;
  for (let at = 0; at + BLOCK <= bytes.length; ) {
    const header = bytes.subarray(at, at + BLOCK);
    if (header.every((byte) => byte === 0)) return files;
    const size = Number.parseInt(fieldOf(header, 'size'), 8);
    if (!(size >= 0) || !hasRightChecksum(header)) throw invalid('The archive is damaged.');
    budget.addFile();

    const content = bytes.subarray(at + BLOCK, at + BLOCK + size);
    const type = fieldOf(header, 'type');
    if (type === '0' || type === '')
      files.push({ name: longName ?? nameOf(header), bytes: content });
    longName = longNameOf(type, content);
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
  throw invalid('The archive is cut short.');
}

function nameOf(header: Uint8Array): string {
  // GNU tar, whose magic ends in a space, keeps other things where the prefix would be.
  const prefix = fieldOf(header, 'magic') === 'ustar' ? fieldOf(header, 'prefix') : '';
  return [prefix, fieldOf(header, 'name')].filter(Boolean).join('/');
}

/** A name that does not fit a header comes in an entry of its own, before its file. */
function longNameOf(type: string, content: Uint8Array): string | undefined {
  if (type === 'L') return textOf(content);
  return type === 'x' ? /^\d+ path=(.*)$/m.exec(decoder.decode(content))?.[1] : undefined;
}

function hasRightChecksum(header: Uint8Array): boolean {
  const [start, end] = FIELDS.checksum;
  const total = header.reduce((sum, byte, at) => sum + (at >= start && at < end ? 0x20 : byte), 0);
  return total === Number.parseInt(fieldOf(header, 'checksum'), 8);
}
