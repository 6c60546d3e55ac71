import { globalRatio, type Oversubscription } from '@/lib/capacity/oversubscription';
import { range } from '@/lib/model/collections';
import { LineFigure } from '../ui/LineFigure';

const MOST_POINTS = 64;

/** `splits` are the numbers of shared CPUs to draw. Without them, any number is possible. */
export function RatioChart({ result, splits }: { result: Oversubscription; splits?: number[] }) {
  const { total, extreme } = result;
  const stride = Math.ceil(total / MOST_POINTS);
  const regular = splits ?? range(0, Math.ceil(total / stride)).map((index) => index * stride);
  const drawn = [...new Set([...regular, result.shared, total])].sort((a, b) => a - b);
  return (
    <LineFigure
      title="Global ratio by split"
      xLabel={`Shared CPUs, of ${total}`}
      yLabel="vCPUs per CPU"
      series={[{ label: 'Global ratio', colour: 'var(--color-level-3)' }]}
      points={drawn.map((shared) => ({ x: shared, values: [globalRatio(total, shared, extreme)] }))}
      mark={{ x: result.shared, y: result.global }}
      caption="The line is the global ratio for each split of this host. The dot is yours."
    />
  );
}
