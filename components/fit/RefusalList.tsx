'use client';

import { useQueryState } from 'nuqs';
import { useState } from 'react';
import { count } from '@/lib/model/words';
import { clusterPaths } from '../paths';
import { IdLookup } from '../shell/IdLookup';
import { Button, TextLink } from '../ui/Button';
import { Folded } from '../ui/Folded';
import { Badge, Empty, TableFrame, TableHead } from '../ui/layout';

export interface RefusalRow {
  hosts: string[];
  reasons: string[];
  curable: boolean;
  isPolicyOnly: boolean;
  /** Too little is known of these hosts to tell what the cloud would do. */
  inDoubt: boolean;
}

const NEAREST = 8;
const NAMES = 4;

export function RefusalList({ cluster, rows }: { cluster: string; rows: RefusalRow[] }) {
  const [filter, setFilter] = useQueryState('host', { defaultValue: '' });
  const [showsAll, setShowsAll] = useState(false);
  const wanted = filter.trim().toLowerCase();
  const matching = rows
    .map((row) => ({
      ...row,
      hosts: row.hosts.filter((host) => host.toLowerCase().includes(wanted)),
    }))
    .filter((row) => row.hosts.length > 0);
  const shown = showsAll ? matching : matching.slice(0, NEAREST);
  const hiddenHosts = matching.slice(shown.length).flatMap((row) => row.hosts).length;

  return (
    <div className="space-y-2.5">
      <input
        type="search"
        aria-label="Find a refused host"
        placeholder="Find a refused host"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
        className="control w-64"
      />
      {filter !== '' && <IdLookup text={filter} />}
      {shown.length === 0 ? (
        <Empty title="No refused host has that name." />
      ) : (
        <TableFrame label="Refused hosts">
          <TableHead headers={['Hosts', 'Every shortage', 'Outlook']} />
          <tbody>
            {shown.map((row) => (
              <Row key={row.hosts[0]} cluster={cluster} row={row} />
            ))}
          </tbody>
        </TableFrame>
      )}
      {hiddenHosts > 0 && (
        <Button onClick={() => setShowsAll(true)}>Show {count(hiddenHosts, 'more host')}</Button>
      )}
    </div>
  );
}

function Row({
  cluster,
  row: { hosts, reasons, curable, isPolicyOnly, inDoubt },
}: {
  cluster: string;
  row: RefusalRow;
}) {
  const links = (names: string[]) => (
    <div className="flex flex-wrap gap-x-3 gap-y-1.5">
      {names.map((host) => (
        <TextLink key={host} href={clusterPaths(cluster).host(host)}>
          {host}
        </TextLink>
      ))}
    </div>
  );
  return (
    <tr className="align-top">
      <td className="w-72 min-w-36">
        {links(hosts.slice(0, NAMES))}
        {hosts.length > NAMES && (
          <Folded summary={`and ${hosts.length - NAMES} more`}>{links(hosts.slice(NAMES))}</Folded>
        )}
      </td>
      <td className="min-w-64">
        {[...new Set(reasons)].map((reason) => (
          <div key={reason}>{reason}</div>
        ))}
      </td>
      <td className="w-36 space-y-1">
        {inDoubt ? (
          <Badge tone="warn">Cannot tell</Badge>
        ) : (
          <Badge tone={curable ? 'accent' : 'plain'}>
            {curable ? 'Curable by moves' : 'Moves cannot help'}
          </Badge>
        )}{' '}
        {isPolicyOnly && <Badge tone="warn">Policy only</Badge>}
      </td>
    </tr>
  );
}
