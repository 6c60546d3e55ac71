import { aggregateFilter, setAsideFor } from '../rule-builders';

const KEY = 'filter_tenant_id';
/** Since this Nova release every key that starts with `filter_tenant_id` counts. */
const SUFFIXED_KEYS_SINCE = 30;

export const tenantIsolation = aggregateFilter({
  id: 'tenant-isolation',
  label: 'Tenant isolation',
  summary:
    'An aggregate with filter_tenant_id takes only those projects (AggregateMultiTenancyIsolation).',
  enforcedBy: ['openstack'],
  optional: true,

  mismatches({ vm }, { settings, projects: known }) {
    // Nova names a project by its id.
    const cloudId = known.get(vm.project)?.cloudId;
    const counts = (key: string) =>
      settings.novaRelease >= SUFFIXED_KEYS_SINCE ? key.startsWith(KEY) : key === KEY;
    return (profile) => {
      const projects = [...profile.values].flatMap(([key, values]) =>
        counts(key) ? [...values] : [],
      );
      if (cloudId && projects.includes(cloudId)) return [];
      return setAsideFor(new Set(projects), 'project', vm.project);
    };
  },

  describe: ({ available }) => `The host is set aside for project ${available}.`,
});
