import { describeFit, describeOutlook, describeRemedy } from '@/lib/capacity/fit-words';
import type { Actor } from '@/lib/model/user';
import { readOperation } from '@/lib/services/api/records';
import { viewDecision } from '@/lib/services/vms/decisions';
import type { StartResult } from '@/lib/services/vms/start';
import { API_ROOT } from './endpoint';
import { ApiError } from './errors';

/** The operation of a start. A refused start is an error here, so that no script can overlook it. */
export async function operationOfStart(
  actor: Actor,
  cluster: string,
  { vmId, host, decisionId }: StartResult,
) {
  if (host !== null || decisionId === null)
    return readOperation(actor, cluster, { vmId, kind: 'start' });
  const { report } = await viewDecision(actor, cluster, decisionId);
  throw new ApiError('no-room', {
    message: `${describeFit(report)} ${describeOutlook(report)}`,
    details: [
      ...report.remedies.map(describeRemedy),
      `All the reasons: ${API_ROOT}/clusters/${encodeURIComponent(cluster)}/decisions/${decisionId}`,
    ],
  });
}
