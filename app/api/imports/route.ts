import { respond } from '@/app/_server/doors';
import { readForm } from '@/app/_server/form';
import { type ImportLine, PROGRESS_TYPE } from '@/components/import/send-import';
import { filesIn } from '@/lib/api/input';
import { MAX_FILE_BYTES } from '@/lib/formats/read-file';
import { HeadroomError, invalid } from '@/lib/model/errors';
import type { ImportProgress } from '@/lib/model/import-preview';
import { formatMiB } from '@/lib/model/words';
import { authorise } from '@/lib/services/access';
import { previewImport, runImport } from '@/lib/services/import/import-files';

/** A route rather than a server action, so that only this address accepts a large body. */
export function POST(request: Request): Promise<Response> {
  return respond(async (actor) => {
    // Before the body is read.
    authorise(actor, 'configure');
    // Another site's form cannot set a header, so it cannot import with our user's cookie.
    if (!request.headers.has('x-requested-with'))
      throw new HeadroomError('forbidden', 'The X-Requested-With header is missing.');
    if (Number(request.headers.get('content-length')) > MAX_FILE_BYTES) {
      throw invalid(
        `The files are larger than the limit of ${formatMiB(MAX_FILE_BYTES / 2 ** 20)}.`,
      );
    }

    const body = await request.formData().catch(() => {
      throw invalid('The upload is incomplete, or is not a form.');
    });
    const form = readForm(body);
    const wanted = {
      files: await filesIn(body.getAll('files')),
      cluster: form.optional('cluster'),
      openCluster: form.optional('openCluster'),
      hosts: form.optional('hosts'),
      memoryMiB: form.number('memoryMiB'),
    };
    const fingerprint = form.optional('fingerprint');
    const answer = (report?: (progress: ImportProgress) => void) =>
      respond(async () =>
        Response.json(
          await (fingerprint
            ? runImport(actor, wanted, fingerprint, report)
            : previewImport(actor, wanted, report)),
        ),
      );
    return request.headers.get('accept') === PROGRESS_TYPE ? withProgress(answer) : answer();
  });
}

/** Streams the progress, and then what `answer` gave. The work goes on if the browser leaves. */
function withProgress(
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
