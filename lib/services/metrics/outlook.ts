import type { FindingsReport } from '@/lib/capacity/findings';
import { SEVERITIES } from '@/lib/capacity/findings/finding';
import { everyPool, type Forecast } from '@/lib/capacity/forecast/forecast';
import { DAY_MS } from '@/lib/model/dates';
import type { Families } from './families';

/** Gives a function that records what is wrong with one cluster, and when it runs out. */
export function outlookRecorder({ gauge }: Families) {
  const findings = gauge('findings', ['cluster', 'severity'], 'Findings, by severity.');
  const evidence = gauge(
    'finding_evidence',
    ['cluster', 'finding', 'severity'],
    'How many hosts, flavors or groups a finding names.',
  );
  const timeLeft = gauge(
    'forecast_seconds_left',
    ['cluster', 'scope', 'name', 'pool', 'estimate'],
    'Time until a pool that has room runs out. +Inf is over a year, and an unknown one is left out.',
  );

  return (report: FindingsReport, forecast: Forecast): void => {
    const { cluster, counts } = report;
    for (const severity of SEVERITIES) findings({ cluster, severity }, counts[severity]);
    for (const { id, severity, evidence: named } of report.findings)
      evidence({ cluster, finding: id, severity }, named.length);
    for (const { scope, pool } of everyPool(forecast)) {
      if (!pool?.outlook || pool.room === 0 || scope.isPartlyKnown) continue;
      const labels = { cluster, scope: scope.kind, name: scope.name, pool: pool.pool };
      for (const [estimate, days] of Object.entries(pool.outlook.runOut))
        timeLeft({ ...labels, estimate }, ((days ?? Infinity) * DAY_MS) / 1000);
    }
  };
}
