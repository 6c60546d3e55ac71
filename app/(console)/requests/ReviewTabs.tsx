import { Tabs } from '@/components/ui/Tabs';

const TABS = {
  Queue: '/requests',
  Decided: '/requests?tab=decided',
  'Use review': '/requests/use',
  'Capacity by class': '/requests/capacity',
};

export function ReviewTabs({ current }: { current: keyof typeof TABS }) {
  return (
    <Tabs
      label="Review"
      tabs={Object.entries(TABS).map(([label, href]) => ({
        label,
        href,
        current: label === current,
      }))}
    />
  );
}
