import { download, respond } from '@/app/_server/doors';
import { writeSnapshot } from '@/lib/formats/snapshot-file';
import { viewCluster } from '@/lib/services/inventory/clusters';

export function GET(
  _request: Request,
  { params }: { params: Promise<{ cluster: string }> },
): Promise<Response> {
  return respond(async (actor) => {
    const { cluster } = await params;
    const { state } = await viewCluster(actor, cluster);
    return download(`${cluster}.json`, 'application/json', writeSnapshot(state.toSnapshot()));
  });
}
