import { sum } from '@/lib/model/collections';
import type { Settings } from './settings';
import { type Piece, splitCommands, type Word } from './shell-words';

/** Null is a value that only running the script would give. */
type Variables = Map<string, string | null>;

/** Far above any real value. Variables that are built of one another could otherwise explode. */
const MAX_VALUE_LENGTH = 4096;

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const EXPORTS = ['export', 'declare', 'typeset', 'readonly'];
const BLOCK_STARTS = ['if', 'for', 'while', 'until', 'case'];
const BLOCK_ENDS = ['fi', 'done', 'esac'];
const BLOCK_WORDS = ['then', 'do', 'else'];

/** The `OS_` variables that a script sets. It is read, never run. */
export function readOpenrc(script: string): Settings {
  const variables: Variables = new Map();
  let depth = 0;
  for (const command of splitCommands(script)) {
    const words = BLOCK_WORDS.includes(textOf(command[0])) ? command.slice(1) : command;
    const name = textOf(words[0]);
    if (BLOCK_STARTS.includes(name)) depth++;
    else if (BLOCK_ENDS.includes(name)) depth = Math.max(0, depth - 1);
    // Horizon unsets, under a condition, only what it has just found to be empty.
    else if (name === 'unset' && depth === 0) {
      for (const word of words) variables.delete(textOf(word));
    } else if (name === 'read') {
      for (const word of words.slice(1)) variables.set(textOf(word), null);
    } else if (EXPORTS.includes(name) || ASSIGNMENT.test(name)) {
      for (const word of words) assign(variables, word, depth > 0);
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
function textOf([first]: Word = []): string {
  return first && 'text' in first ? first.text : '';
}

function assign(variables: Variables, word: Word, isConditional: boolean): void {
  const [, name, start] = ASSIGNMENT.exec(textOf(word)) ?? [];
  if (!name) return;
  const parts = [start, ...word.slice(1).map((piece) => valueOfPiece(piece, variables))];
  const isKnown =
    !isConditional &&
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
