import type { Role } from '@/lib/model/user';
import { clusterPaths } from '../paths';

export interface NavGroup {
  title: string;
  links: { label: string; href: string }[];
}

const CALCULATOR = { label: 'Calculators', href: '/calculator' };

const REQUESTS = { label: 'Requests', href: '/requests' };

export function navigationFor(role: Role, cluster: string | undefined): NavGroup[] {
  if (role !== 'admin') {
    const projects = { label: 'Projects', href: '/projects' };
    const links = role === 'reviewer' ? [REQUESTS, projects, CALCULATOR] : [projects, REQUESTS];
    return [{ title: 'Console', links }];
  }
  const console: NavGroup = {
    title: 'Console',
    links: [
      { label: 'Clusters', href: '/clusters' },
      { label: 'Connect a cloud', href: '/connect' },
      { label: 'Import', href: '/import' },
      ...(cluster === undefined ? [CALCULATOR] : []),
      REQUESTS,
      { label: 'Activity', href: '/activity' },
      { label: 'Users', href: '/users' },
    ],
  };
  if (cluster === undefined) return [console];
  const paths = clusterPaths(cluster);
  return [
    {
      title: 'Place',
      links: [
        { label: 'Overview', href: paths.overview },
        { label: 'Fleet', href: paths.fleet },
        { label: 'Hosts', href: paths.hosts },
        { label: 'VMs', href: paths.vms },
        { label: 'Will it fit?', href: paths.fit },
        { label: 'Plans', href: paths.plans },
      ],
    },
    {
      title: 'Study',
      links: [
        { label: 'Findings', href: paths.findings },
        { label: 'Usage', href: paths.usage },
        { label: 'What if', href: paths.whatIf },
        CALCULATOR,
      ],
    },
    {
      title: 'Configure',
      links: [
        { label: 'Flavors', href: paths.flavors },
        { label: 'Aggregates', href: paths.aggregates },
        { label: 'Server groups', href: paths.groups },
        { label: 'Projects', href: paths.projects },
        { label: 'Policy', href: paths.policy },
        { label: 'Connection', href: paths.connection },
        { label: 'Settings', href: paths.settings },
      ],
    },
    console,
  ];
}
