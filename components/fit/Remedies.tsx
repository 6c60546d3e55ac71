import type { ReactNode } from 'react';
import { ActionLink } from '@/components/ui/ActionLink';
import type { FitReport } from '@/lib/capacity/fit-report';
import { describeRemedy } from '@/lib/capacity/fit-words';
import type { Remedy } from '@/lib/capacity/remedies';
import type { ClusterView } from '@/lib/model/cluster-view';
import { platformOf } from '@/lib/model/platforms';
import { clusterPaths, withQuery } from '../paths';
import { Submit } from '../ui/ActionForm';
import { ButtonLink } from '../ui/Button';

/**
 * What the page can do for the VM: `start` one that exists, `hold` room for one that someone else
 * will create, or do `either` for a new one.
 */
type Actions = 'start' | 'hold' | 'either';

interface Controls {
  view: ClusterView;
  actions: Actions;
}

/** What would make a refused VM fit. With `controls`, each has its button: put it in a form. */
export function Remedies({ report, controls }: { report: FitReport; controls?: Controls }) {
  if (report.remedies.length === 0) {
    return (
      <p className="text-muted">
        Neither moving VMs nor changing one setting would help. The reasons are below.
      </p>
    );
  }
  return (
    <ul aria-label="What would help" className="divide-y rounded-lg border bg-surface">
      {report.remedies.map((remedy) => (
        <li
          key={describeRemedy(remedy)}
          className="flex min-h-12 flex-wrap items-center justify-between gap-x-4 gap-y-2 px-3 py-2"
        >
          <span className="min-w-0 flex-1 basis-64 wrap-anywhere">{describeRemedy(remedy)}</span>
          {controls && controlFor(remedy, report.flavor.name, controls)}
        </li>
      ))}
    </ul>
  );
}

function controlFor(remedy: Remedy, flavor: string, { view, actions }: Controls): ReactNode {
  const paths = clusterPaths(view.name);
  const editHost = (host = '') => (
    <ActionLink needs="configure" href={withQuery(paths.host(host), { edit: '' })}>
      Edit {host}
    </ActionLink>
  );
  switch (remedy.kind) {
    case 'wake-host':
      if (actions === 'hold')
        return <ButtonLink href={paths.host(remedy.host)}>Open {remedy.host}</ButtonLink>;
      return (
        <Submit needs="operate" changesCloud intent="start">
          Power on and start
        </Submit>
      );
    case 'make-room':
      return (
        <span className="flex flex-wrap gap-2">
          <Submit needs="operate" intent={actions === 'start' ? 'make-room' : 'hold'}>
            Make room
          </Submit>
          {actions === 'either' && (
            <Submit needs="operate" intent="make-room" tone="plain">
              Make room and start it
            </Submit>
          )}
        </span>
      );
    case 'displace-spot':
      if (actions === 'hold') return null;
      return (
        <>
          <input type="hidden" name="victims" value={JSON.stringify(remedy.victims)} />
          <Submit needs="operate" changesCloud intent="displace" tone="plain">
            Evict and start…
          </Submit>
        </>
      );
    case 'enable-host':
      return editHost(remedy.hosts[0]);
    case 'raise-ratio':
      return editHost(remedy.host);
    case 'switch-off-filter':
      return <ButtonLink href={paths.policy}>Open the policy</ButtonLink>;
    case 'raise-limit': {
      const places: Record<string, string> = {
        quota: paths.projects,
        'entitlement-quota': paths.projects,
        'public-ips': paths.settings,
      };
      return <ButtonLink href={places[remedy.rule] ?? paths.policy}>Change it</ButtonLink>;
    }
    case 'add-dedicated-set':
      if (platformOf(view).runsNova)
        return (
          <ActionLink needs="configure" href={paths.import}>
            Import nova.conf
          </ActionLink>
        );
      return (
        <ActionLink needs="configure" href={paths.hosts}>
          Choose a host to edit
        </ActionLink>
      );
    case 'import-layouts':
      return (
        <ActionLink needs="configure" href={paths.import}>
          Import host files
        </ActionLink>
      );
    case 'two-nodes':
      return (
        <ActionLink needs="configure" href={withQuery(paths.flavors, { new: '', split: flavor })}>
          Create that flavor
        </ActionLink>
      );
  }
}
