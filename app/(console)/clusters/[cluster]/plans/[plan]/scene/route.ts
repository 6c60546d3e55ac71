import { respond } from '@/app/_server/doors';
import { viewScene } from '@/lib/services/plans/view';

/** Apart from the page, which is sent again and again while a plan runs. */
export function GET(
  _request: Request,
  { params }: { params: Promise<{ cluster: string; plan: string }> },
): Promise<Response> {
  return respond(async (actor) => {
    const { cluster, plan } = await params;
    return Response.json(await viewScene(actor, cluster, plan));
  });
}
