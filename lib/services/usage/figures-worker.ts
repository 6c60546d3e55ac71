import { figuresOf } from '@/lib/capacity/forecast-figures';
import { itemAt } from '@/lib/model/collections';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { serveJob } from '../threads/serve-job';

await serveJob((_job, snapshots) => figuresOf(new ClusterState(itemAt(snapshots, 0))));
