import { reportBack } from '@/lib/services/maintenance/callback';
import { refusalFor } from './errors';
import { toResponse } from './handle';
import { bearerTokenIn, readBytes, readJson } from './input';

const LARGEST_REPORT_BYTES = 4096;

/** Answers the receiver of a hand-over's webhook, whose only credential is the token that it was sent. */
export async function handleCallback(request: Request): Promise<Response> {
  const token = bearerTokenIn(request.headers);
  try {
    await reportBack(token, async () => readJson(await readBytes(request, LARGEST_REPORT_BYTES)));
    return toResponse({ status: 204, body: null });
  } catch (error) {
    return toResponse(refusalFor(error));
  }
}
