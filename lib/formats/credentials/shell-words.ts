import { lineError } from '../problems';
import { lineNumberAt } from '../text/lines';

/** Plain text, a variable to look up, or something that only a shell could work out. */
export type Piece = { text: string } | { variable: string; fallback?: string } | { opaque: true };
export type Word = Piece[];

export interface ShellCommand {
  words: Word[];
  /** It follows `&&` or `||`. */
  isConditional: boolean;
}

const BETWEEN_WORDS = /(?:[ \t\u00A0]|\\\n)+/y;
const COMMENT = /#[^\n]*/y;
const END_OF_COMMAND = /[\n;&|]+/y;
const SINGLE_QUOTED = /'([^']*)'/y;
const DOUBLE_QUOTED = /"((?:[^"\\]|\\.)*)"/sy;
const VARIABLE = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?::-([^{}$`"'\\]*))?\})/y;
const SUBSTITUTION = /`[^`]*`?|\$\([^)]*\)?|\$\{[^}]*\}?|\$[\d@*#?$!-]/y;
const C_STRING = /\$'(?:[^'\\]|\\.)*'/sy;

class Scanner {
  at = 0;

  constructor(readonly text: string) {}

  get isDone(): boolean {
    return this.at >= this.text.length;
  }

  take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    if (match) this.at = pattern.lastIndex;
    return match;
  }
}

/**
 * Splits a script into commands and words by the shell's rules of quoting, and runs nothing.
 * The shell-quote package will not do: it cuts `pass#word` short, and accepts an open quote.
 */
export function splitCommands(script: string): ShellCommand[] {
  const scanner = new Scanner(script);
  let command: ShellCommand = { words: [], isConditional: false };
  const commands = [command];
  while (!scanner.isDone) {
    if (scanner.take(BETWEEN_WORDS) || scanner.take(COMMENT)) continue;
    const end = scanner.take(END_OF_COMMAND);
    if (end) {
      command = { words: [], isConditional: /&&|\|\|/.test(end[0]) };
      commands.push(command);
    } else {
      command.words.push(readWord(scanner));
    }
  }
  return commands;
}

function readWord(scanner: Scanner): Word {
  const word: Word = [];
  for (let pieces = readPieces(scanner); pieces; pieces = readPieces(scanner)) {
    for (const piece of pieces) word.push(piece);
  }
  if (/['"]/.test(scanner.text.charAt(scanner.at))) {
    throw lineError(lineNumberAt(scanner.text, scanner.at), 'a quote is never closed.');
  }
  return word;
}

/** Null at the end of the word. */
function readPieces(scanner: Scanner): Piece[] | null {
  const single = scanner.take(SINGLE_QUOTED);
  if (single) return [{ text: single[1] ?? '' }];
  const double = scanner.take(DOUBLE_QUOTED);
  if (double) return readQuoted(new Scanner(double[1] ?? ''));
  if (scanner.take(C_STRING)) return [{ opaque: true }];
  const piece =
    readExpansion(scanner) ??
    readEscape(scanner, /\\(.?)/sy) ??
    readText(scanner, /[^ \t\u00A0\n;&|'"\\$`]+|\$/y);
  return piece && [piece];
}

function readQuoted(scanner: Scanner): Piece[] {
  const pieces: Piece[] = [{ text: '' }];
  while (!scanner.isDone) {
    const piece =
      readExpansion(scanner) ??
      readEscape(scanner, /\\([$`"\\\n])/y) ??
      readText(scanner, /[^\\$`]+|./sy);
    if (piece) pieces.push(piece);
  }
  return pieces;
}

function readExpansion(scanner: Scanner): Piece | null {
  const match = scanner.take(VARIABLE);
  if (match) return { variable: match[1] ?? match[2] ?? '', fallback: match[3] };
  return scanner.take(SUBSTITUTION) && { opaque: true };
}

function readEscape(scanner: Scanner, pattern: RegExp): Piece | null {
  const match = scanner.take(pattern);
  return match && { text: match[1] === '\n' ? '' : (match[1] ?? '') };
}

function readText(scanner: Scanner, pattern: RegExp): Piece | null {
  const match = scanner.take(pattern);
  return match && { text: match[0] };
}
