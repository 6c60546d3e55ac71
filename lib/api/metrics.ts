import { authenticate } from '@/lib/services/api/authenticate';
import { readMetrics } from '@/lib/services/metrics/read-metrics';
import { refusalFor } from './errors';
import { toResponse } from './response';

export async function handleMetrics({ headers }: Request): Promise<Response> {
  try {
    const { actor } = await authenticate(headers, 'metrics');
    const { text, contentType } = await readMetrics(actor);
    return toResponse({ status: 200, body: text }, { 'content-type': contentType });
  } catch (error) {
    return toResponse(refusalFor(error));
  }
}
