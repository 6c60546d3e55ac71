import type { Answer } from '@/lib/services/api/idempotency';

export function toResponse(
  { status, body }: Answer,
  headers: Record<string, string> = {},
): Response {
  return new Response(body, {
    status,
    headers: {
      'cache-control': 'no-store',
      ...(body !== null && { 'content-type': 'application/json' }),
      ...(status === 401 && { 'www-authenticate': 'Bearer' }),
      ...headers,
    },
  });
}
