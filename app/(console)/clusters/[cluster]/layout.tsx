import type { ReactNode } from 'react';
import { loadCluster, segments } from '@/app/_server/pages';
import { SourceLine } from '@/components/shell/SourceLine';

export default async function ClusterLayout(props: {
  params: Promise<{ cluster: string }>;
  children: ReactNode;
}) {
  const { row } = await loadCluster((await segments(props.params)).cluster);
  return (
    <>
      <SourceLine
        cluster={row.name}
        simulated={row.driver === 'simulated'}
        changedAt={row.changedAt}
      />
      {props.children}
    </>
  );
}
