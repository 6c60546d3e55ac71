import { Badge } from '../ui/layout';

export function SimulatedBadge({ of }: { of: { simulated: boolean }[] }) {
  return of.some(({ simulated }) => simulated) && <Badge tone="warn">Simulated history</Badge>;
}
