import { sum } from '@/lib/model/collections';
import { invalid } from '@/lib/model/errors';
import type { Settings } from './settings';
import { type Piece, splitCommands, type Word } from './shell-words';

/** Null is a value that only running the script would give. */
type Variables = Map<string, string | null>;

/** Far above any real value. Variables that are built of one another could otherwise explode. */
const MAX_VALUE_LENGTH = 4096;

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const EXPORTS = ['export', 'declare', 'typeset', 'readonly'];
const BLOCK_STARTS = ['if', 'for', 'while', 'until', 'case'];
const BLOCK_ENDS = ['fi', 'done', 'esac', '}'];
const BLOCK_WORDS = ['then', 'do', 'else'];

/** The `OS_` variables that a script sets. It is read, never run. */
export function readOpenrc(script: string): Settings {
  const variables: Variables = new Map();
  let depth = 0;
  for (const { words, isConditional } of splitCommands(script)) {
    const texts = words.map(textOf);
    const name = texts.find((text) => !BLOCK_WORDS.includes(text)) ?? '';
    if (BLOCK_STARTS.includes(name) || texts.includes('{')) depth++;
    else if (BLOCK_ENDS.includes(name)) depth = Math.max(0, depth - 1);
    const isCertain = depth === 0 && !isConditional;

    // Horizon unsets, under a condition, only what it has just found to be empty.
    if (name === 'unset' && isCertain) {
      for (const text of texts) variables.delete(text);
    } else if (name === 'read') {
      for (const text of texts) variables.set(text, null);
    } else if (!isCertain || EXPORTS.includes(name) || ASSIGNMENT.test(name)) {
      if (isCertain) checkQuoted(texts);
      for (const word of words) assign(variables, word, isCertain);
    }
  }

  const settings: Settings = new Map();
  for (const [key, value] of variables) {
    if (!key.startsWith('OS_') || value === '') continue;
    settings.set(key.slice('OS_'.length).toLowerCase(), { key, value });
  }
  return settings;
}

/** The plain text with which a word begins. */
function textOf([first]: Word): string {
  return first && 'text' in first ? first.text : '';
}

/** The shell would cut such a value at its first space, which is never what was meant. */
function checkQuoted(texts: string[]): void {
  for (const [index, text] of texts.entries()) {
    const name = ASSIGNMENT.exec(text)?.[1];
    const next = texts[index + 1];
    if (!name?.startsWith('OS_') || next === undefined) continue;
    if (ASSIGNMENT.test(next) || next.startsWith('OS_')) continue;
    throw invalid(`The value of ${name} has a space in it. Put quotes around it.`);
  }
}

function assign(variables: Variables, word: Word, isCertain: boolean): void {
  const [, name, start] = ASSIGNMENT.exec(textOf(word)) ?? [];
  if (!name) return;
  const parts = [start, ...word.slice(1).map((piece) => valueOfPiece(piece, variables))];
  const isKnown =
    isCertain &&
    !parts.includes(null) &&
    sum(parts, (part) => part?.length ?? 0) <= MAX_VALUE_LENGTH;
  variables.set(name, isKnown ? parts.join('') : null);
}

function valueOfPiece(piece: Piece, variables: Variables): string | null {
  if ('text' in piece) return piece.text;
  if ('opaque' in piece) return null;
  const value = variables.get(piece.variable);
  if (value === null) return null;
  return value || (piece.fallback ?? value ?? null);
}
