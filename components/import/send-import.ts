import type { ImportPreview, ImportProgress } from '@/lib/model/import-preview';
import type { Failure } from '../ui/action-result';

/** An `ImportLine` of JSON on each line. */
export const PROGRESS_TYPE = 'application/x-ndjson';

type Answer = { preview: ImportPreview } | { failure: Failure };
export type ImportLine = { progress: ImportProgress } | Answer;

export async function sendImport(
  body: FormData,
  onProgress: (progress: ImportProgress) => void,
): Promise<Answer> {
  const response = await fetch('/api/imports', {
    method: 'POST',
    body,
    headers: { 'x-requested-with': 'headroom', accept: PROGRESS_TYPE },
  });
  if (!response.ok || !response.body) return { failure: await response.json() };

  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (;;) {
    const { done, value } = await reader.read();
    if (done) throw new Error('The answer ended early.');
    const lines = (unfinished + value).split('\n');
    unfinished = lines.pop() ?? '';
    for (const text of lines) {
      const line: ImportLine = JSON.parse(text);
      if (!('progress' in line)) return line;
      onProgress(line.progress);
    }
  }
}
