'use client';

import { useRouter } from 'next/navigation';
import { useQueryState } from 'nuqs';
import {
  type CSSProperties,
  type MouseEvent,
  memo,
  type SyntheticEvent,
  useDeferredValue,
  useMemo,
  useState,
} from 'react';
import type { FleetGroup, FleetHost } from '@/lib/capacity/fleet';
import { count } from '@/lib/model/words';
import { clusterPaths } from '../paths';
import { IdLookup } from '../shell/IdLookup';
import { useRovingFocus } from '../ui/use-roving-focus';
import { TILES_AT_A_TIME, useDrawnGroups } from './use-drawn-groups';

const LEVELS = [
  { below: 50, label: 'under 50%', tone: 'var(--color-level-1)' },
  { below: 75, label: '50–74%', tone: 'var(--color-level-2)' },
  { below: 100, label: '75–99%', tone: 'var(--color-level-3)' },
  { below: Infinity, label: 'full', tone: 'var(--color-level-4)' },
];

const STATUS_MARKS = {
  enabled: undefined,
  disabled: 'D',
  maintenance: 'M',
  standby: 'S',
  'powered-off': 'O',
  down: 'X',
};

const LACKS = {
  layout: 'pins unknown',
  totals: 'layout unknown',
  name: 'capacity and layout unknown',
};

function describeHost({ name, status, known, lacksNuma, vms, conflict, bars }: FleetHost): string {
  const nodes = bars.map((percent) => (percent === null ? 'none' : `${percent}%`)).join(', ');
  const facts = [
    count(vms, 'VM'),
    known !== 'name' && `${known === 'all' ? 'by node' : 'as a whole'} ${nodes}`,
    known !== 'all' && (lacksNuma ? 'no NUMA topology' : LACKS[known]),
    status !== 'enabled' && status,
    conflict && 'pins in conflict',
  ];
  return `${name}: ${facts.filter(Boolean).join('; ')}`;
}

/** Tiles shrink as the fleet grows, so that it stays one picture. Only the largest have names. */
const TILES = [
  { upTo: 120, width: 52, height: 54, named: true },
  { upTo: 400, width: 30, height: 38, named: false },
  { upTo: Infinity, width: 24, height: 24, named: false },
];

export function FleetMap({ cluster, groups }: { cluster: string; groups: FleetGroup[] }) {
  const router = useRouter();
  const [pointed, setPointed] = useState<string>();
  const [filter, setFilter] = useQueryState('host', { defaultValue: '' });
  const wanted = useDeferredValue(filter.trim().toLowerCase());
  const hosts = useMemo(() => groups.flatMap((group) => group.hosts), [groups]);
  const tile = TILES.find(({ upTo }) => hosts.length <= upTo);
  // In a fleet that is not drawn whole, dimming the others would leave the matches out of sight.
  const matching = useMemo(
    () => (hosts.length > TILES_AT_A_TIME && wanted ? onlyMatching(groups, wanted) : groups),
    [groups, hosts, wanted],
  );
  const { drawn, undrawn, end } = useDrawnGroups(matching);
  const roving = useRovingFocus(drawn[0]?.hosts[0]?.name);
  const isDrawn = drawn.some((each) => each.hosts.some(({ name }) => name === roving.current));
  const tabStop = isDrawn ? roving.current : drawn[0]?.hosts[0]?.name;

  // One handler for all tiles: thousands of links with their own would be slow to set up.
  const tileOf = (event: SyntheticEvent) =>
    (event.target as HTMLElement).closest<HTMLAnchorElement>('a');
  const point = (event: SyntheticEvent) => setPointed(tileOf(event)?.ariaLabel ?? undefined);
  function open(event: MouseEvent): void {
    const link = tileOf(event);
    if (!link || event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    router.push(link.pathname);
  }

  return (
    <div className="space-y-2.5">
      <div className="sticky top-0 z-10 flex flex-wrap items-center justify-between gap-2 bg-page py-1">
        <p className="min-w-0 flex-1 basis-60 truncate font-mono text-xs text-muted">
          {pointed ?? 'Each tile is a host, with a bar for each NUMA node.'}
        </p>
        <input
          type="search"
          aria-label="Highlight hosts"
          placeholder="Highlight hosts"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
          className="control w-48"
        />
      </div>
      {filter !== '' && <IdLookup text={filter} />}
      {/* biome-ignore lint/a11y/useSemanticElements: a fieldset is for form controls */}
      <div
        role="group"
        aria-label="Fleet map"
        style={
          {
            '--tile-width': `${tile?.width}px`,
            '--tile-height': `${tile?.height}px`,
          } as CSSProperties
        }
        onMouseOver={point}
        onFocus={point}
        onClick={open}
        onKeyDown={roving.onKeyDown}
        className="flex flex-wrap gap-2 rounded-xl bg-sunken p-2"
      >
        {drawn.map(({ hosts, group }) => (
          <Group
            key={group.title ?? group.aggregates.join('\n')}
            cluster={cluster}
            group={group}
            hosts={hosts}
            wanted={wanted}
            tabStop={tabStop}
            named={tile?.named}
          />
        ))}
        {matching.length === 0 && <p className="p-1 text-muted">No host has that name.</p>}
      </div>
      {undrawn > 0 && (
        <p ref={end} className="text-xs text-muted">
          Drawing {count(undrawn, 'more host')}…
        </p>
      )}
      <Legend />
    </div>
  );
}

function onlyMatching(groups: FleetGroup[], wanted: string): FleetGroup[] {
  return groups.flatMap((group) => {
    const hosts = group.hosts.filter(({ name }) => name.toLowerCase().includes(wanted));
    return hosts.length > 0 ? { ...group, hosts } : [];
  });
}

const Group = memo(function Group(props: {
  cluster: string;
  group: FleetGroup;
  /** Those of the group that are drawn. */
  hosts: FleetHost[];
  wanted: string;
  tabStop?: string;
  named?: boolean;
}) {
  const { group, hosts, wanted, tabStop, named } = props;
  const paths = clusterPaths(props.cluster);
  return (
    <div className="grow space-y-2 rounded-lg border bg-surface p-3">
      <div className="flex justify-between gap-4">
        <span className="eyebrow text-ink">
          {group.title ?? (group.aggregates.join(' + ') || 'In no aggregate')}
        </span>
        <span className="text-xs text-muted">{count(group.hosts.length, 'host')}</span>
      </div>
      <div className={named ? 'flex flex-wrap gap-x-1.5 gap-y-5 pb-4' : 'flex flex-wrap gap-0.5'}>
        {hosts.map((host) => (
          <a
            key={host.name}
            href={paths.host(host.name)}
            className="fleet-host"
            aria-label={describeHost(host)}
            tabIndex={host.name === tabStop ? 0 : -1}
            data-roving={host.name}
            data-mark={
              host.conflict
                ? '!'
                : (STATUS_MARKS[host.status] ?? (host.known === 'all' ? undefined : '?'))
            }
            data-dimmed={!host.name.toLowerCase().includes(wanted) || undefined}
          >
            {host.bars.map((percent, node) => (
              <i key={node} data-none={percent === null || undefined} style={barStyle(percent)} />
            ))}
            {named && (
              <span className="absolute -inset-x-1 top-full truncate text-center text-[10px] text-muted">
                {host.name}
              </span>
            )}
          </a>
        ))}
      </div>
    </div>
  );
});

function barStyle(percent: number | null): CSSProperties | undefined {
  if (percent === null) return undefined;
  return {
    '--fill': `${percent}%`,
    '--tone': LEVELS.find(({ below }) => percent < below)?.tone,
  } as CSSProperties;
}

function Legend() {
  return (
    <ul aria-label="Legend" className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
      {LEVELS.map(({ label, tone }) => (
        <li key={label} className="flex items-center gap-1.5">
          <span aria-hidden className="size-3 rounded-xs" style={{ background: tone }} />
          {label}
        </li>
      ))}
      <li className="flex items-center gap-1.5">
        <span aria-hidden className="size-3 rounded-xs border border-dashed border-edge" />
        none, or unknown
      </li>
      <li>D disabled · M maintenance · S standby · O powered off · X down · ! pins in conflict</li>
      <li>? layout or pins unknown: one bar for the whole host</li>
    </ul>
  );
}
