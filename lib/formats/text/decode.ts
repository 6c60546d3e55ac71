import iconv from 'iconv-lite';
import { invalid } from '@/lib/model/errors';
import { foreignFile } from '../problems';

const SNIFFED_BYTES = 512;

const BYTE_ORDER_MARKS = [
  { encoding: 'utf-32le', mark: [0xff, 0xfe, 0, 0] },
  { encoding: 'utf-32be', mark: [0, 0, 0xfe, 0xff] },
  { encoding: 'utf-16le', mark: [0xff, 0xfe] },
  { encoding: 'utf-16be', mark: [0xfe, 0xff] },
] as const;

/** Gives text without a byte order mark, in which every line ends with a line feed alone. */
export function decodeText(bytes: Uint8Array): string {
  const text = decodeBytes(bytes);
  if (text.includes('\0')) {
    throw foreignFile('This is not a text file, an xlsx workbook, or a zip or tar archive.');
  }
  // A terminal log that went through two conversions ends its lines with CR CR LF.
  return text.replace(/^\uFEFF+/, '').replace(/\r\r\n|\r\n?/g, '\n');
}

function decodeBytes(bytes: Uint8Array): string {
  const wide = findWideEncoding(bytes);
  if (wide) {
    if (bytes.length % 2 !== 0)
      throw invalid('The file is cut short, in the middle of a character.');
    return iconv.decode(bytes, wide);
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    // Node 20's own decoder reads Windows-1252 as Latin-1, and so loses € and the like.
    return iconv.decode(bytes, 'windows-1252');
  }
}

function findWideEncoding(bytes: Uint8Array) {
  const marked = BYTE_ORDER_MARKS.find(({ mark }) => mark.every((byte, at) => bytes[at] === byte));
  if (marked) return marked.encoding;
  // These files are mostly ASCII, so unmarked UTF-16 has a zero in every other byte.
  const start = bytes.subarray(0, SNIFFED_BYTES);
  const isMostlyZero = (parity: number) =>
    start.filter((byte, at) => byte === 0 && at % 2 === parity).length > start.length / 4;
  if (isMostlyZero(1)) return 'utf-16le';
  return isMostlyZero(0) ? 'utf-16be' : undefined;
}
