import { Tabs } from '@/components/ui/Tabs';

const TABS = { Users: '/users', 'API keys': '/users/keys' };

export function UserTabs({ current }: { current: keyof typeof TABS }) {
  return (
    <Tabs
      label="Access"
      tabs={Object.entries(TABS).map(([label, href]) => ({
        label,
        href,
        current: label === current,
      }))}
    />
  );
}
