import { load } from '@/app/_server/doors';
import { Badge, Facts, Section } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Time } from '@/components/ui/Time';
import type { CloudAction } from '@/lib/model/cloud-history';
import { count } from '@/lib/model/words';
import { viewCloudHistory } from '@/lib/services/tickets/look-up';

const TITLE = "Owner, and Nova's history";

export function CloudHistoryPending() {
  return (
    <Section title={TITLE}>
      <p className="text-muted">Asking Nova…</p>
    </Section>
  );
}

export async function CloudHistory({ cluster, vmId }: { cluster: string; vmId: string }) {
  const history = await load((actor) => viewCloudHistory(actor, cluster, vmId));
  if (!history) return null;
  if ('error' in history) {
    return (
      <Section title={TITLE}>
        <Notice tone="warn">They cannot be read now. {history.error}</Notice>
      </Section>
    );
  }
  const { owner, actions, more } = history;
  return (
    <Section
      title={TITLE}
      note="Read from the cloud just now. It has what anyone asked of the server."
    >
      <Facts items={{ Owner: owner.email ? `${owner.name}, ${owner.email}` : owner.name }} />
      <ol aria-label="Nova's history" className="divide-y">
        {actions.map((action) => (
          <Entry key={`${action.requestId} ${action.action}`} {...action} />
        ))}
      </ol>
      {more > 0 && <p className="text-xs text-muted">And {count(more, 'older action')}.</p>}
    </Section>
  );
}

function Entry({ action, by, at, error, move, requestId }: CloudAction) {
  const route = move && ` from ${move.from ?? 'its host'}${move.to ? ` to ${move.to}` : ''}`;
  return (
    <li className="space-y-0.5 py-1.5">
      <div className="flex flex-wrap items-center justify-between gap-x-4">
        <span className="wrap-anywhere">
          <span className="font-medium">{action}</span>
          {route}
          {by && `, by ${by}`}{' '}
          {error ? <Badge tone="bad">failed</Badge> : move && <Badge>{move.status}</Badge>}
        </span>
        <Time at={at} />
      </div>
      {error && <p className="wrap-anywhere">{error}</p>}
      <p className="font-mono text-xs text-muted">{requestId}</p>
    </li>
  );
}
