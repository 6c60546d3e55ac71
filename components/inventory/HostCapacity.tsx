import { capacityInForce, type RatioInForce, ratioInForce } from '@/lib/capacity/ratio-drift';
import { statedTotalsOf } from '@/lib/model/partly-known';
import { formatMiB, formatNumber } from '@/lib/model/words';
import { MILLI } from '@/lib/scheduler/entitlement';
import { entitlementCapacity } from '@/lib/scheduler/filters/entitlement';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { Figure, Meter, MeterRow } from '../ui/Meter';
import { Notice } from '../ui/Notice';

const formatGiB = (gibibytes: number) => formatMiB(gibibytes * 1024);

function sourceOf(own: number, { ratio, aggregate }: RatioInForce, isAssumed: boolean): string {
  return aggregate === null
    ? `ratio ${own}, ${isAssumed ? 'assumed' : "the host's own"}`
    : `ratio ${ratio} of aggregate ${aggregate} wins; the host's is ${own}`;
}

export function HostCapacity({ state, host }: { state: ClusterState; host: HostState }) {
  const { used, spec } = host;
  if (spec.known === 'name') return <UseAlone host={host} />;
  const isAssumed = statedTotalsOf(spec) === null;
  const capacity = capacityInForce(host, state.policy);
  const cpu = ratioInForce(host, 'cpuRatio', state.policy);
  const ram = ratioInForce(host, 'ramRatio', state.policy);
  const drifts = [
    cpu.drift &&
      `Shared vCPUs: the cloud admits ${formatNumber(cpu.cloudAdmits)}, policy allows ${formatNumber(cpu.policyAllows)}.`,
    ram.drift &&
      `Memory: the cloud admits ${formatMiB(ram.cloudAdmits)}, policy allows ${formatMiB(ram.policyAllows)}.`,
  ].filter((drift) => drift !== false);

  return (
    <>
      <MeterRow>
        <Meter
          label="Dedicated CPUs"
          used={used.dedicatedCpus}
          capacity={capacity.dedicatedCpus}
          none={isAssumed ? 'assumed to have none' : 'no dedicated pool'}
        />
        <Meter
          label="Shared vCPUs"
          used={used.sharedVcpus}
          capacity={capacity.sharedVcpus}
          none="no shared pool"
          note={host.total.sharedVcpus > 0 && sourceOf(spec.cpuRatio, cpu, isAssumed)}
        />
        <Meter
          label="Memory"
          used={used.memoryMiB}
          capacity={capacity.memoryMiB}
          format={formatMiB}
          note={sourceOf(spec.ramRatio, ram, isAssumed)}
        />
        {spec.diskGiB !== null && (
          <Meter label="Disk" used={used.diskGiB} capacity={capacity.diskGiB} format={formatGiB} />
        )}
        {state.settings.entitlementLevels && (
          <Meter
            label="Entitlement units"
            used={used.milliUnits / MILLI}
            capacity={entitlementCapacity(host) / MILLI}
          />
        )}
        {Object.entries(spec.resources).map(([name, total]) => (
          <Meter key={name} label={name} used={used.resources.get(name) ?? 0} capacity={total} />
        ))}
      </MeterRow>
      {drifts.length > 0 && (
        <Notice details={drifts}>
          Drift: this host's aggregates ask for another ratio than its own, and Nova reads only the
          host's.
        </Notice>
      )}
    </>
  );
}

function UseAlone({ host: { used } }: { host: HostState }) {
  const note = 'in use; the capacity is unknown';
  return (
    <MeterRow>
      <Figure label="Dedicated CPUs" note={note}>
        {formatNumber(used.dedicatedCpus)}
      </Figure>
      <Figure label="Shared vCPUs" note={note}>
        {formatNumber(used.sharedVcpus)}
      </Figure>
      <Figure label="Memory" note={note}>
        {formatMiB(used.memoryMiB)}
      </Figure>
    </MeterRow>
  );
}
