'use client';

import { QueryClient, QueryClientProvider, useQuery } from '@tanstack/react-query';
import { Bell, Menu } from 'lucide-react';
import Link from 'next/link';
import { usePathname, useRouter } from 'next/navigation';
import { type ReactNode, useEffect, useState } from 'react';
import { may } from '@/lib/model/permissions';
import { type Actor, ROLE_LABELS, type Role } from '@/lib/model/user';
import type { OperationActions } from '../operations/OperationButton';
import { TaskDrawer } from '../operations/TaskDrawer';
import { clusterPaths } from '../paths';
import { ActionButton } from '../ui/ActionButton';
import type { ActionResult } from '../ui/action-result';
import { Button, ButtonLink } from '../ui/Button';
import { cn } from '../ui/cn';
import { Badge } from '../ui/layout';
import { CommandPalette } from './CommandPalette';
import { Logo } from './Logo';
import { isWithin, type NavCluster, navigationFor } from './navigation';
import { SideNav } from './SideNav';

interface Props {
  actor: Actor;
  clusters: NavCluster[];
  unread: number;
  signOut(): Promise<ActionResult>;
  operationActions: OperationActions;
  /** By the server's clock. */
  renderedAt: string;
  children: ReactNode;
}

export function Shell(props: Props) {
  const { actor, clusters, unread, signOut, operationActions, renderedAt, children } = props;
  const [queryClient] = useState(() => new QueryClient());
  const [menuOpen, setMenuOpen] = useState(false);
  const cluster = useCurrentCluster(clusters);
  const groups = navigationFor(actor.role, cluster);
  const seesClusters = may(actor, 'see-clusters');

  return (
    <QueryClientProvider client={queryClient}>
      <FollowRole shown={actor.role} />
      <div className="min-h-dvh lg:grid lg:grid-cols-[13rem_minmax(0,1fr)] print:block">
        <header className="flex flex-col gap-3 border-b p-3 lg:sticky lg:top-0 lg:h-dvh lg:overflow-y-auto lg:border-r lg:border-b-0 print:hidden">
          <a href="#content" className="sr-only focus:not-sr-only">
            Skip to the content
          </a>
          <div className="flex items-center justify-between">
            <Link href="/" prefetch={false} className="px-2 py-1">
              <Logo />
            </Link>
            <ButtonLink
              href="/notifications"
              tone="quiet"
              aria-label={`Notifications, ${unread} new`}
              className="ml-auto px-2"
            >
              <Bell aria-hidden className="size-4" />
              {unread > 0 && <Badge tone="accent">{unread}</Badge>}
            </ButtonLink>
            <Button
              className="lg:hidden"
              aria-expanded={menuOpen}
              onClick={() => setMenuOpen(!menuOpen)}
            >
              <Menu aria-hidden className="size-4" /> Menu
            </Button>
          </div>
          <div className="flex gap-1.5 lg:flex-col">
            <CommandPalette groups={groups} seesClusters={seesClusters} />
            {seesClusters && <TaskDrawer actions={operationActions} renderedAt={renderedAt} />}
          </div>
          <div className={cn('flex-1 flex-col gap-3 lg:flex', menuOpen ? 'flex' : 'hidden')}>
            {cluster !== undefined && <ClusterPicker clusters={clusters} current={cluster.name} />}
            <SideNav groups={groups} onNavigate={() => setMenuOpen(false)} />
            <div className="mt-auto flex items-center justify-between gap-1 border-t pt-3">
              <Link
                href="/account"
                prefetch={false}
                className="min-w-0 rounded px-2 text-xs hover:text-accent"
              >
                <span className="block truncate font-medium">{actor.name}</span>
                <span className="text-muted">{ROLE_LABELS[actor.role]}</span>
              </Link>
              <ActionButton action={signOut} tone="quiet" size="small">
                Sign out
              </ActionButton>
            </div>
          </div>
        </header>
        <main
          id="content"
          className="mx-auto w-full max-w-[100rem] space-y-6 px-4 py-5 lg:px-8 print:p-0"
        >
          {children}
        </main>
      </div>
    </QueryClientProvider>
  );
}

/** The cluster in the address, or else the last one visited. */
function useCurrentCluster(clusters: NavCluster[]): NavCluster | undefined {
  const pathname = usePathname();
  const inAddress = clusters.find(({ name }) => isWithin(pathname, clusterPaths(name).fleet));
  const [last, setLast] = useState(inAddress?.name);
  if (inAddress && inAddress.name !== last) setLast(inAddress.name);
  return inAddress ?? clusters.find(({ name }) => name === last) ?? clusters[0];
}

function ClusterPicker({ clusters, current }: { clusters: NavCluster[]; current: string }) {
  const router = useRouter();
  return (
    <select
      aria-label="Current cluster"
      className="control font-medium"
      value={current}
      onChange={(event) => router.push(clusterPaths(event.target.value).overview)}
    >
      {clusters.map(({ name }) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

const POLL_MS = 30_000;

/** Next keeps the shell as it is from page to page, so it must ask whether the role has changed. */
function FollowRole({ shown }: { shown: Role }) {
  const router = useRouter();
  const { data: role = shown } = useQuery({
    queryKey: ['role', shown, usePathname()],
    queryFn: fetchRole,
    refetchInterval: POLL_MS,
    gcTime: 0,
    retry: false,
  });
  useEffect(() => {
    if (role !== shown) router.refresh();
  }, [role, shown, router]);
  return null;
}

async function fetchRole(): Promise<Role> {
  const response = await fetch('/api/session');
  if (!response.ok) throw new Error(response.statusText);
  return (await response.json()).role;
}
