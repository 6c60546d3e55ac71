import { type HeadroomError, invalid } from '@/lib/model/errors';
import { MAX_NESTING } from '../limits';
import { lineError } from '../problems';
import { lineNumberAt } from './lines';

/** How many characters V8 quotes before a token that it did not expect. */
const QUOTED_CONTEXT = 10;

export function parseJson(text: string): unknown {
  const isClosed = scanBrackets(text);
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw syntaxError(text, error.message, isClosed);
  }
}

/** Refuses deep nesting before anything is built, and tells whether every bracket closes. */
function scanBrackets(text: string): boolean {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') inString = !inString;
    else if (inString) at += character === '\\' ? 1 : 0;
    else if (character === '}' || character === ']') depth--;
    else if (character === '{' || character === '[') depth++;
    if (depth > MAX_NESTING) {
      throw lineError(
        lineNumberAt(text, at),
        `The JSON nests more than ${MAX_NESTING} levels deep.`,
      );
    }
  }
  return depth <= 0 && !inString;
}

function syntaxError(text: string, message: string, isClosed: boolean): HeadroomError {
  const end = text.trimEnd().length;
  const offset = faultOffset(text, message);
  if (!isClosed && (offset === undefined || offset >= end)) {
    return lineError(lineNumberAt(text, end), 'The JSON ends early: the file is cut short.');
  }
  const problem = 'This is not valid JSON. Look for a stray or missing comma, quote or bracket.';
  return offset === undefined ? invalid(problem) : lineError(lineNumberAt(text, offset), problem);
}

/** The engine gives either a position or a few characters from around the fault. */
function faultOffset(text: string, message: string): number | undefined {
  const [, position] = /at position (\d+)/.exec(message) ?? [];
  if (position) return Number(position);
  const [, ellipsis, excerpt] =
    /, (\.{3})?"(.*)"(?:\.{3})? is not valid JSON$/s.exec(message) ?? [];
  const start = excerpt ? text.indexOf(excerpt) : -1;
  if (start === -1) return undefined;
  return ellipsis ? start + QUOTED_CONTEXT : text.search(/\S/);
}
