import { capacityInForce, type RatioInForce, ratioInForce } from '@/lib/capacity/ratio-drift';
import { formatMiB, formatNumber } from '@/lib/model/words';
import { MILLI } from '@/lib/scheduler/entitlement';
import { entitlementCapacity } from '@/lib/scheduler/filters/entitlement';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { Meter, MeterRow } from '../ui/Meter';
import { Notice } from '../ui/Notice';

const formatGiB = (gibibytes: number) => formatMiB(gibibytes * 1024);

function sourceOf(own: number, { ratio, aggregate }: RatioInForce): string {
  return aggregate === null
    ? `ratio ${own}, the host's own`
    : `ratio ${ratio} of aggregate ${aggregate} wins; the host's is ${own}`;
}

export function HostCapacity({ state, host }: { state: ClusterState; host: HostState }) {
  const { used, spec } = host;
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
          none="no dedicated pool"
        />
        <Meter
          label="Shared vCPUs"
          used={used.sharedVcpus}
          capacity={capacity.sharedVcpus}
          none="no shared pool"
          note={host.total.sharedVcpus > 0 && sourceOf(spec.cpuRatio, cpu)}
        />
        <Meter
          label="Memory"
          used={used.memoryMiB}
          capacity={capacity.memoryMiB}
          format={formatMiB}
          note={sourceOf(spec.ramRatio, ram)}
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
