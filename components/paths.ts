export type SearchParams = Record<string, string | string[] | undefined>;

type Query = Record<string, string | number | null | undefined>;

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
  const text = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
  return text ? `${path}?${text}` : path;
}

export function param(params: SearchParams, key: string): string | undefined {
  const value = params[key];
  return Array.isArray(value) ? value[0] : value;
}

/** Every address inside a cluster is built here. */
export function clusterPaths(cluster: string) {
  const fleet = `/clusters/${encodeURIComponent(cluster)}`;
  const item = (list: string) => (key: string) => `${fleet}/${list}/${encodeURIComponent(key)}`;
  return {
    fleet,
    overview: `${fleet}/overview`,
    findings: `${fleet}/findings`,
    efficiency: `${fleet}/efficiency`,
    usage: `${fleet}/usage`,
    whatIf: `${fleet}/what-if`,
    hosts: `${fleet}/hosts`,
    host: item('hosts'),
    vms: `${fleet}/vms`,
    vm: item('vms'),
    migrate: (id: string) => `${item('vms')(id)}/migrate`,
    resize: (id: string) => `${item('vms')(id)}/resize`,
    failures: `${fleet}/failures`,
    fit: `${fleet}/fit`,
    decisions: `${fleet}/decisions`,
    decision: item('decisions'),
    plans: `${fleet}/plans`,
    plan: item('plans'),
    newPlan: `${fleet}/plans/new`,
    planSettings: `${fleet}/plans/settings`,
    maintenance: `${fleet}/maintenance`,
    maintenanceRun: item('maintenance'),
    newMaintenance: `${fleet}/maintenance/new`,
    approvals: `${fleet}/approvals`,
    approval: item('approvals'),
    report: `${fleet}/report`,
    alertRules: `${fleet}/alerts`,
    flavors: `${fleet}/flavors`,
    aggregates: `${fleet}/aggregates`,
    groups: `${fleet}/groups`,
    projects: `${fleet}/projects`,
    policy: `${fleet}/policy`,
    enforcement: `${fleet}/enforcement`,
    rule: item('enforcement'),
    settings: `${fleet}/settings`,
    connection: `${fleet}/connection`,
    syncStatus: `/api${fleet}/sync`,
    snapshot: `${fleet}/snapshot`,
    import: withQuery('/import', { cluster }),
  };
}
