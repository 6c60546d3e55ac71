import type { AlertRules, Condition } from '@/lib/model/alert';
import type { LoadedCluster } from '../store/read-cluster';

/** Gives what is the case of one kind of alert. Where it cannot tell, it gives back what is `open`. */
export type Watch = (
  cluster: LoadedCluster,
  known: { rules: AlertRules; open: Condition[] },
) => Promise<Condition[]>;
