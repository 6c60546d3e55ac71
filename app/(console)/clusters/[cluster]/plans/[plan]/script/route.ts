import { download, route } from '@/app/_server/doors';
import { viewPlanScript } from '@/lib/services/plans/view-script';

export const GET = route<'cluster' | 'plan'>(async (actor, { cluster, plan }) =>
  download(`plan-${plan}.sh`, 'text/x-shellscript', await viewPlanScript(actor, cluster, plan)),
);
