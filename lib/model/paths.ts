/* The addresses that notifications lead to, which services need as pages do. */

export function requestPath(id: string): string {
  return `/requests/${id}`;
}

/** How the addresses that hold a cluster's name begin. */
export function rootsOf(cluster: string): { fleet: string; projects: string } {
  const segment = encodeURIComponent(cluster);
  return { fleet: `/clusters/${segment}`, projects: `/projects/${segment}` };
}

export function projectPath(cluster: string, project: string): string {
  return `${rootsOf(cluster).projects}/${encodeURIComponent(project)}`;
}

export function plansPath(cluster: string): string {
  return `${rootsOf(cluster).fleet}/plans`;
}

export function maintenancePath(cluster: string, runId: string): string {
  return `${rootsOf(cluster).fleet}/maintenance/${runId}`;
}

export function enforcementPath(cluster: string): string {
  return `${rootsOf(cluster).fleet}/enforcement`;
}

export function failuresPath(cluster: string): string {
  return `${rootsOf(cluster).fleet}/failures`;
}

export function vmPath(cluster: string, vmId: string): string {
  return `${rootsOf(cluster).fleet}/vms/${encodeURIComponent(vmId)}`;
}

export function approvalPath(cluster: string, id: string): string {
  return `${rootsOf(cluster).fleet}/approvals/${id}`;
}

/** For a path that is stored without its cluster's name, which may change. */
export function inCluster(cluster: string, path: string): string {
  return `${rootsOf(cluster).fleet}/${path}`;
}
