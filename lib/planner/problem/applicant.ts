import { priorityOf } from '@/lib/model/priority';
import { shapeOf } from '@/lib/model/shape';
import type { Vm } from '@/lib/model/vm';
import { groupOf, type Request } from '@/lib/scheduler/request';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';

/** A VM as compiled rules see it. They may ask whether it has a host, but not which. */
export interface Applicant extends Vm {
  isPlaced: boolean;
}

const SOME_HOST = '(its host)';

/** Works each part out when a rule asks for it, which shows what of the VM that rule depends on. */
export function lazyRequest(state: ClusterState, vm: Applicant): Request {
  return {
    vm,
    get shape() {
      return shapeOf(vm.flavor);
    },
    get priority() {
      return priorityOf(vm);
    },
    get group() {
      return groupOf(state, vm);
    },
    get sourceHost() {
      return vm.isPlaced ? SOME_HOST : null;
    },
  };
}
