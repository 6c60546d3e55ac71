import { Facts, Section } from '@/components/ui/layout';
import type { PciAlias } from '@/lib/model/devices';

export function PciAliases({ aliases = {} }: { aliases?: Record<string, PciAlias> }) {
  const items = Object.entries(aliases).map(([name, alias]) => [name, describe(alias)]);
  if (items.length === 0) return null;
  return (
    <Section title="PCI aliases" note="Read from nova.conf. Import it again to change them.">
      <Facts items={Object.fromEntries(items)} />
    </Section>
  );
}

function describe({ specs, numaPolicy }: PciAlias): string {
  const devices = specs.map((spec) =>
    Object.entries(spec)
      .map(([tag, value]) => `${tag}=${value}`)
      .join(', '),
  );
  return `${devices.join(', or ')}. NUMA policy: ${numaPolicy}.`;
}
