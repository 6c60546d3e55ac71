import { Tabs } from '@/components/ui/Tabs';

const TABS = { Password: '/account', 'API keys': '/account/keys' };

export function AccountTabs({ current }: { current: keyof typeof TABS }) {
  return (
    <Tabs
      label="Account"
      tabs={Object.entries(TABS).map(([label, href]) => ({
        label,
        href,
        current: label === current,
      }))}
    />
  );
}
