import { respond } from '@/app/_server/doors';
import { viewConnection } from '@/lib/services/connections/view';

export function GET(_request: Request, { params }: { params: Promise<{ cluster: string }> }) {
  return respond(async (actor) => {
    const connection = await viewConnection(actor, (await params).cluster);
    return Response.json(connection?.status ?? null);
  });
}
