const ERASE_LINE = '\r\u001b[K';

type Stream = Pick<NodeJS.WriteStream, 'isTTY' | 'write'>;

/** One line that is rewritten as work goes on. A file or a pipe gets nothing. */
export function statusLine(stream: Stream): (line: string) => void {
  let shown = '';
  return (line) => {
    if (stream.isTTY && line !== shown) stream.write(ERASE_LINE + line);
    shown = line;
  };
}

/** Shows on standard error what `work` is doing, and for how long it has run. */
export async function withStatus<T>(
  first: string,
  work: (show: (stage: string) => void) => Promise<T>,
): Promise<T> {
  const rewrite = statusLine(process.stderr);
  const began = performance.now();
  let stage = first;
  function show(next = stage): void {
    stage = next;
    rewrite(`${stage}… ${Math.floor((performance.now() - began) / 1000)} s`);
  }
  show();
  const clock = setInterval(show, 1000);
  try {
    return await work(show);
  } finally {
    clearInterval(clock);
    rewrite('');
  }
}
