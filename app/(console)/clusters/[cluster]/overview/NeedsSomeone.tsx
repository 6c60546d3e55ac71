import { load } from '@/app/_server/doors';
import { TextLink } from '@/components/ui/Button';
import { Folded } from '@/components/ui/Folded';
import { Badge, type BadgeTone } from '@/components/ui/layout';
import { count } from '@/lib/model/words';
import { type Attention, listAttention } from '@/lib/services/queries/attention';

const SHOWN_OF_A_KIND = 3;

const KINDS: Record<Attention['kind'], { label: string; tone: BadgeTone }> = {
  'host-down': { label: 'Host down', tone: 'bad' },
  'failed-requests': { label: 'No valid host', tone: 'bad' },
  'plan-failed': { label: 'Plan failed', tone: 'bad' },
  'run-out': { label: 'Out of room', tone: 'warn' },
  waiting: { label: 'Waiting', tone: 'accent' },
};

export async function NeedsSomeone({ cluster }: { cluster: string }) {
  const groups = await load((actor) => listAttention(actor, cluster));
  if (groups.length === 0)
    return (
      <p className="text-muted">
        No host is down, no flavor is known to have run out, no failed request is recent, and no
        plan waits.
      </p>
    );
  return (
    <ul aria-label="Needs someone now" className="divide-y rounded-lg border bg-surface">
      {groups.map(({ kind, items }) => (
        <li key={kind} className="grid gap-x-4 gap-y-1.5 px-3 py-2.5 sm:grid-cols-[7rem_1fr]">
          <span>
            <Badge tone={KINDS[kind].tone}>{KINDS[kind].label}</Badge>
          </span>
          <div className="min-w-0">
            <Items items={items.slice(0, SHOWN_OF_A_KIND)} />
            {items.length > SHOWN_OF_A_KIND && (
              <Folded summary={count(items.length - SHOWN_OF_A_KIND, 'more', 'more')}>
                <Items items={items.slice(SHOWN_OF_A_KIND)} />
              </Folded>
            )}
          </div>
        </li>
      ))}
    </ul>
  );
}

function Items({ items }: Pick<Attention, 'items'>) {
  return (
    <ul className="space-y-1.5 wrap-anywhere">
      {items.map(({ title, text, href }) => (
        <li key={`${href} ${title}`}>
          <TextLink href={href}>{title}</TextLink>
          <span className="block text-xs text-muted">{text}</span>
        </li>
      ))}
    </ul>
  );
}
