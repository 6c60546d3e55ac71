import { load } from '@/app/_server/doors';
import { Section } from '@/components/ui/layout';
import { Figure, MeterRow } from '@/components/ui/Meter';
import { SaveCsvButton } from '@/components/ui/SaveCsv';
import { formatNumber } from '@/lib/model/words';
import { SAVINGS_DAYS, viewSavings } from '@/lib/services/usage/savings';

export async function Saved({ cluster }: { cluster: string }) {
  const savings = await load((actor) => viewSavings(actor, cluster));
  const figures = Object.entries({
    'Plans run': savings.plans,
    Migrations: savings.migrations,
    'Hosts on standby now': savings.standbyHosts,
    'Host hours on standby': savings.standbyHostHours,
    'Energy saved (kWh)': savings.kilowattHours,
  });
  return (
    <Section
      title="What consolidating has saved"
      note={`In the last ${SAVINGS_DAYS} days, as counted each hour and not as planned. Energy is the stated idle draw of the hosts that were switched off, and was not metered. A host that was only disabled saves none.`}
      aside={<SaveCsvButton label="Savings" rows={[['Figure', 'Amount'], ...figures]} />}
    >
      <MeterRow>
        {figures.map(([label, amount]) => (
          <Figure key={label} label={label}>
            {formatNumber(amount)}
          </Figure>
        ))}
      </MeterRow>
    </Section>
  );
}
