import { cloudErrors, cloudTimeout, slotTaken, syncOverMigration } from './cloud-faults';
import {
  drainOnLab,
  evacuateOnLab,
  maintainOnLab,
  maintainOnOvirt,
  resizeOnLab,
} from './host-jobs';
import { killServer, killWorker, pauseWorker, restartDatabase } from './process-faults';
import { duringImport, duringPlan, duringSync } from './work';

export const FAULTS = [
  { name: 'the cloud times out', run: cloudTimeout },
  { name: 'a worker is paused past its expiry', run: pauseWorker },
  { name: 'a server is killed in a sync', run: killServer(duringSync) },
  { name: 'a worker is killed in a sync', run: killWorker(duringSync) },
  { name: 'a server is killed in a plan', run: killServer(duringPlan) },
  { name: 'a worker is killed in a plan', run: killWorker(duringPlan) },
  { name: 'the database restarts', run: restartDatabase },
  { name: 'the cloud answers 500', run: cloudErrors },
  { name: 'a server is killed in an import', run: killServer(duringImport) },
  { name: 'a worker is killed in an import', run: killWorker(duringImport) },
  { name: 'a sync overlaps a migration', run: syncOverMigration },
  { name: 'a freed slot is taken in mid-plan', run: slotTaken },
  { name: 'a fault in a maintenance run', run: maintainOnOvirt },
  { name: 'on OpenStack, a fault in a maintenance run', run: maintainOnLab },
  { name: 'on OpenStack, a fault in a drain', run: drainOnLab },
  { name: 'on OpenStack, a fault in an evacuation', run: evacuateOnLab },
  { name: 'on OpenStack, a fault in a resize', run: resizeOnLab },
];
