'use server';

import { actOnForm } from '@/app/_server/doors';
import { clusterPaths } from '@/components/paths';
import { invalid } from '@/lib/model/errors';
import { savePlanning } from '@/lib/services/plans/settings';
import { readReserve } from '../read-reserve';

export async function savePlanningAction(cluster: string, data: FormData) {
  return actOnForm(data, async (actor, form) => {
    // An empty field must not become the default, which may set automatic mode going.
    function required(name: string, label: string): number {
      const value = form.number(name);
      if (value === undefined) throw invalid(`Enter a number for "${label}".`, name);
      return value;
    }
    const planning = {
      maxMigrations: required('maxMigrations', 'Most moves'),
      flavor: form.optional('flavor'),
      reserve: readReserve(form, 'reserve'),
      perHost: required('perHost', 'On one host'),
      perCluster: required('perCluster', 'In the cluster'),
      idleWatts: required('idleWatts', 'An empty host draws'),
      mayLeaveZones: form.flag('mayLeaveZones'),
      mayCopyDisks: form.flag('mayCopyDisks') || undefined,
      automatic: {
        enabled: form.flag('automatic.enabled'),
        from: form.text('automatic.from'),
        until: form.text('automatic.until'),
        minGain: required('automatic.minGain', 'Least gain'),
        coolDownMinutes: required('automatic.coolDownMinutes', 'Cool-down'),
      },
    };
    await savePlanning(actor, cluster, { goal: form.text('goal'), planning }, form.revision ?? -1);
    return clusterPaths(cluster).plans;
  });
}
