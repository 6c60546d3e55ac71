import { download, respond } from '@/app/_server/doors';
import { writeNovaConf } from '@/lib/formats/nova-conf-writer';
import { viewCluster } from '@/lib/services/inventory/clusters';

export function GET(
  _request: Request,
  { params }: { params: Promise<{ cluster: string; host: string }> },
): Promise<Response> {
  return respond(async (actor) => {
    const { cluster, host } = await params;
    const { state } = await viewCluster(actor, cluster);
    return download(`${host}.nova.conf`, 'text/plain', writeNovaConf(state.host(host).spec));
  });
}
