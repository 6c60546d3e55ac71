import { may, type Permission } from '@/lib/model/permissions';
import type { Role } from '@/lib/model/user';
import { clusterPaths } from '../paths';

export interface NavLink {
  label: string;
  href: string;
  /** Without it the link is not shown. */
  needs?: Permission;
  /** Only a connected OpenStack cloud has anything to show there. */
  needsNova?: boolean;
  /** Pages under this address count as its own too. */
  alsoAt?: string;
  /** Pages about the same subject, shown while one of them is open. */
  more?: NavLink[];
}

export interface NavGroup {
  title: string;
  links: NavLink[];
}

export interface NavCluster {
  name: string;
  runsNova: boolean;
}

const CALCULATOR = { label: 'Calculators', href: '/calculator' };
const REQUESTS = { label: 'Requests', href: '/requests' };
const PROJECTS = { label: 'Projects', href: '/projects' };

const ADMINISTRATION: NavLink[] = [
  {
    label: 'Alerts',
    href: '/alerts',
    more: [{ label: 'Webhooks', href: '/alerts/webhooks', needs: 'administer' }],
  },
  { ...REQUESTS, needs: 'file-requests' },
  { label: 'Activity', href: '/activity' },
  {
    label: 'Clusters',
    href: '/clusters',
    more: [
      { label: 'Connect a cloud', href: '/connect', needs: 'configure' },
      { label: 'Import', href: '/import', needs: 'configure' },
    ],
  },
  { label: 'Users', href: '/users', needs: 'administer' },
  { label: 'API', href: '/api-reference' },
];

export function navigationFor(role: Role, cluster: NavCluster | undefined): NavGroup[] {
  if (!may({ role }, 'see-clusters')) {
    const decides = may({ role }, 'decide-requests');
    const links = decides ? [REQUESTS, PROJECTS, CALCULATOR] : [PROJECTS, REQUESTS];
    return [{ title: 'Console', links }];
  }
  const links = linksWhere(ADMINISTRATION, ({ needs }) => !needs || may({ role }, needs));
  if (cluster === undefined) return [{ title: 'Console', links: [...links, CALCULATOR] }];
  const hasUse = ({ needsNova }: NavLink) => !needsNova || cluster.runsNova;
  return [
    { title: 'Cluster', links: linksWhere(clusterLinks(cluster.name), hasUse) },
    { title: 'Console', links },
  ];
}

function linksWhere(links: NavLink[], isShown: (link: NavLink) => boolean): NavLink[] {
  return links
    .filter(isShown)
    .map((link) => ({ ...link, more: link.more && linksWhere(link.more, isShown) }));
}

function clusterLinks(cluster: string): NavLink[] {
  const paths = clusterPaths(cluster);
  return [
    {
      label: 'Overview',
      href: paths.overview,
      more: [
        { label: 'Findings', href: paths.findings },
        { label: 'Usage', href: paths.usage },
        { label: 'Efficiency', href: paths.efficiency },
        { label: 'Report', href: paths.report },
      ],
    },
    {
      label: 'Fleet',
      href: paths.fleet,
      more: [
        { label: 'Hosts', href: paths.hosts },
        { label: 'Aggregates', href: paths.aggregates },
      ],
    },
    {
      label: 'VMs',
      href: paths.vms,
      alsoAt: paths.decisions,
      more: [
        { label: 'Failed requests', href: paths.failures, needsNova: true },
        { label: 'Server groups', href: paths.groups },
      ],
    },
    { label: 'Will it fit?', href: paths.fit },
    { label: 'Plans', href: paths.plans, more: [{ label: 'Approvals', href: paths.approvals }] },
    { label: 'Maintenance', href: paths.maintenance },
    { label: 'What if', href: paths.whatIf },
    CALCULATOR,
    { label: 'Flavors', href: paths.flavors },
    { label: 'Projects', href: paths.projects },
    {
      label: 'Settings',
      href: paths.settings,
      more: [
        { label: 'Policy', href: paths.policy },
        { label: 'Enforcement', href: paths.enforcement, needsNova: true },
        { label: 'Alert rules', href: paths.alertRules },
        { label: 'Connection', href: paths.connection },
      ],
    },
  ];
}

export function everyLink(groups: NavGroup[]): NavLink[] {
  return groups.flatMap(({ links }) => links.flatMap((link) => [link, ...(link.more ?? [])]));
}

/** The link whose address is the closest match. */
export function currentLink(groups: NavGroup[], pathname: string): NavLink | undefined {
  return everyLink(groups)
    .filter(({ href, alsoAt = href }) => isWithin(pathname, href) || isWithin(pathname, alsoAt))
    .sort((a, b) => b.href.length - a.href.length)[0];
}

export function isWithin(pathname: string, href: string): boolean {
  return pathname === href || pathname.startsWith(`${href}/`);
}
