const MAX_PROMPT_LENGTH = 1000;

/** How many lines at each end of a file may belong to the terminal. */
const MAX_SHELL_LINES = 100;

const SHELL_LINES = [
  // [root@cmp-01 ~]# lscpu -p
  /^\[[^\]]*@[^\]]*\] ?[$#%]/,
  // ops@cmp-01:~$ lscpu -p
  /^[\w.-]+@[\w.-]+[^=$#%>]*[$#%>]/,
  // bash-5.1# lscpu, cmp-01:~ # lscpu, virsh # capabilities
  /^[\w.-]+(:[~/]\S*)? ?[$#%](\s|$)/,
  // PS C:\Users\ops> ssh cmp-01 lscpu -p
  /^(PS [^>]*|[A-Z]:\\[^>]*)>/,
  /^[$%>❯➜](\s|$)/,
  // A bare root prompt looks like a comment, so only its command gives it away.
  /^#\s*$|^# .*\b(lscpu|numactl|virsh|openstack|cat|headroom|npm)\b/,
  // Output that was passed on in a ticket or a chat keeps its code fence.
  /^```\w*$/,
  /^(\[sudo\] password for |(Shared c|C)onnection to \S+ closed)/,
];

// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes open with Escape.
const TERMINAL_CODES = /\u001B\[[\d;?]*[a-zA-Z]/g;

/** As in `(venv) ops@cmp-01:~$`. */
const ENVIRONMENT_PREFIX = /^\([^)]*\) ?/;

/**
 * Empties the prompt lines above and below output that was copied from a terminal.
 * Their line feeds stay, so that line numbers in messages are those of the file.
 */
export function blankShellLines(copied: string): string {
  const text = copied.replace(TERMINAL_CODES, '');
  const head = text.split('\n', MAX_SHELL_LINES);
  const firstKept = head.findIndex((line) => !isShellLine(line));
  const above = firstKept === -1 ? head : head.slice(0, firstKept);
  const start = above.reduce((offset, line) => offset + line.length + 1, 0);

  let end = text.length;
  for (let dropped = 0; dropped < MAX_SHELL_LINES && end > start; dropped++) {
    const lineStart = text.lastIndexOf('\n', end - 2) + 1;
    if (!isShellLine(text.slice(lineStart, end))) break;
    end = lineStart;
  }
  return '\n'.repeat(above.length) + text.slice(start, end);
}

function isShellLine(line: string): boolean {
  if (line.length > MAX_PROMPT_LENGTH) return false;
  const text = line.trim().replace(ENVIRONMENT_PREFIX, '');
  return line.trim() === '' || SHELL_LINES.some((pattern) => pattern.test(text));
}
