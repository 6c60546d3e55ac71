import { createFirstAdminWithKey, isSetupToken } from '@/lib/services/people/first-admin';
import { refusal, refusalFor } from './errors';
import { toResponse } from './handle';
import { bearerTokenIn, readBytes, readJson } from './input';

const LARGEST_USER_BYTES = 4096;

/** Creates the first administrator and their key, for whoever has the token that `serve` printed. */
export async function handleSetup(request: Request): Promise<Response> {
  try {
    const token = bearerTokenIn(request.headers);
    if (!(await isSetupToken(token))) {
      const message =
        'This is not the set-up token that the server printed last, or it has been used.';
      return toResponse(refusal('unauthenticated', { message }));
    }
    const user = readJson(await readBytes(request, LARGEST_USER_BYTES));
    const body = JSON.stringify(await createFirstAdminWithKey(token, user));
    return toResponse({ status: 201, body });
  } catch (error) {
    return toResponse(refusalFor(error));
  }
}
