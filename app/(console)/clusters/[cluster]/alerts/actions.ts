'use server';

import { actOnForm } from '@/app/_server/doors';
import { clusterPaths, withQuery } from '@/components/paths';
import { ALERT_KINDS } from '@/lib/model/alert';
import { readInteger } from '@/lib/model/numbers';
import { saveAlertRules } from '@/lib/services/alerts/rules';

export async function saveAlertRulesAction(cluster: string, data: FormData) {
  return actOnForm(data, async (actor, form) => {
    const byFlavor = Object.entries(form.pairs('leastSlotsByFlavor')).map(([flavor, slots]) => [
      flavor,
      readInteger(slots) ?? slots,
    ]);
    const rules = {
      off: ALERT_KINDS.filter((kind) => !form.flag(kind)),
      leastSlots: form.number('leastSlots'),
      leastSlotsByFlavor: Object.fromEntries(byFlavor),
      forecastDays: form.number('forecastDays'),
      failedSyncs: form.number('failedSyncs'),
    };
    await saveAlertRules(actor, cluster, rules, form.revision ?? -1);
    return withQuery(clusterPaths(cluster).alertRules, { saved: Date.now() });
  });
}
