import type { Shape } from '@/lib/model/shape';
import type { HostState } from '@/lib/scheduler/state/host-state';

type CpuDraw = Pick<Shape, 'dedicatedCpus' | 'sharedVcpus'>;

/** What one VM takes of each of a host's CPU pools. Without a dedicated set, pins come out of the shared one. */
export function cpuDrawOn(host: HostState, shape: Shape): CpuDraw {
  if (!host.pinsOnShared) return shape;
  return { dedicatedCpus: 0, sharedVcpus: shape.sharedVcpus + shape.pinnedVcpus.length };
}
