import { lineError } from '../problems';

export interface IniEntry {
  /** In lower case, except for `DEFAULT`. Null before the first section. */
  section: string | null;
  key: string;
  value: string;
  /** The indented lines that follow, which are part of the value. */
  continuation: string[];
  line: number;
}

/**
 * Reads INI text as oslo.config does: `#` starts a comment only at the start of a line.
 * Messages never quote the text, because nova.conf holds passwords.
 */
export function readIni(text: string): IniEntry[] {
  const entries: IniEntry[] = [];
  let section: string | null = null;
  let open: IniEntry | undefined;
  for (const [index, line] of dedentedLines(text).entries()) {
    const content = line.trim();
    if (/^[#;]/.test(content)) continue;
    if (content === '') {
      open = undefined;
    } else if (/^\s/.test(line)) {
      if (!open)
        throw lineError(index + 1, 'Nova refuses an indented line that continues nothing.');
      open.continuation.push(content);
    } else if (content.startsWith('[')) {
      section = readSection(content, index + 1);
      open = undefined;
    } else {
      open = { section, ...readAssignment(content, index + 1), continuation: [], line: index + 1 };
      entries.push(open);
    }
  }
  return entries;
}

/** Text copied out of a YAML file or a web page is often indented as a whole. */
function dedentedLines(text: string): string[] {
  const lines = text.split('\n');
  const first = lines.find((line) => line.trim() !== '') ?? '';
  const indent = first.slice(0, first.search(/\S|$/));
  return lines.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
}

function readSection(content: string, line: number): string {
  const [, name] = /^\[(.+)\]$/.exec(content) ?? [];
  if (!name) throw lineError(line, 'A section needs a name and a closing "]", and nothing after.');
  return name === 'DEFAULT' ? name : name.toLowerCase();
}

function readAssignment(content: string, line: number): { key: string; value: string } {
  const separator = content.search(/[=:]/);
  if (separator < 1) {
    throw lineError(line, 'This is not "option = value" or a [section]. It may be cut short.');
  }
  const value = content.slice(separator + 1).trim();
  return { key: content.slice(0, separator).trim(), value: value.replace(/^(["'])(.*)\1$/, '$2') };
}
