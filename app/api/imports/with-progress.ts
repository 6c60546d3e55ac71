import { type ImportLine, PROGRESS_TYPE } from '@/components/import/send-import';
import type { ImportProgress } from '@/lib/model/import-preview';

/** Streams the progress, and then what `answer` gave. The work goes on if the browser leaves. */
export function withProgress(
  answer: (report: (progress: ImportProgress) => void) => Promise<Response>,
): Response {
  let isHeard = true;
  const lines = new ReadableStream<string>({
    async start(stream) {
      const send = (line: ImportLine) => isHeard && stream.enqueue(`${JSON.stringify(line)}\n`);
      const response = await answer((progress) => send({ progress }));
      const body = await response.json();
      send(response.ok ? { preview: body } : { failure: body });
      if (isHeard) stream.close();
    },
    cancel() {
      isHeard = false;
    },
  });
  return new Response(lines.pipeThrough(new TextEncoderStream()), {
    // The last two keep compression and nginx from holding lines back.
    headers: {
      'content-type': PROGRESS_TYPE,
      'cache-control': 'no-store, no-transform',
      'x-accel-buffering': 'no',
    },
  });
}
