import { isHealthy } from '@/lib/services/health';

export const dynamic = 'force-dynamic';

export async function GET(): Promise<Response> {
  const healthy = await isHealthy();
  return Response.json(
    { status: healthy ? 'ok' : 'database unreachable' },
    { status: healthy ? 200 : 503 },
  );
}
