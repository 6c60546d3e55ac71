import { RatioCalculator } from '@/components/calculator/RatioCalculator';

export const metadata = { title: 'Oversubscription calculator' };

export default function CalculatorPage() {
  return <RatioCalculator />;
}
