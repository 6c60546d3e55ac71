import { formatterOf } from '@/lib/capacity/report-words';
import type { ResourceUse } from '@/lib/capacity/resources';
import { Meter } from '../ui/Meter';

const NONE: Record<string, string> = {
  'dedicated-cpus': 'no dedicated pool',
  'shared-vcpus': 'no shared pool',
};

export function ResourceMeters({ resources }: { resources: ResourceUse[] }) {
  return (
    <div className="grid gap-x-8 gap-y-4 border-y py-4 sm:grid-cols-2 lg:grid-cols-3">
      {resources.map((use) => (
        <Meter
          key={use.id}
          label={use.label}
          used={use.used}
          capacity={use.capacity}
          format={formatterOf(use)}
          none={NONE[use.id]}
        />
      ))}
    </div>
  );
}
