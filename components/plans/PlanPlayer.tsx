'use client';

import { useQuery } from '@tanstack/react-query';
import { Pause, Play } from 'lucide-react';
import { useEffect, useMemo, useState } from 'react';
import { type HostMap, hostMap } from '@/lib/capacity/host-map';
import type { Snapshot } from '@/lib/model/snapshot';
import type { Step } from '@/lib/planner/plan';
import { applyStep, hostsOf } from '@/lib/planner/run/steps';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { CoreMap } from '../core-map/CoreMap';
import { Legend, TagKey } from '../core-map/Legend';
import { Button } from '../ui/Button';
import { fetchJson } from '../ui/polling';
import { taggedVms } from './tags';

const STEP_MS = 1400;
/** Past this many hosts, only those of the current step are drawn. */
const MOST_HOSTS = 4;

function mapsAfter(state: ClusterState, steps: Step[], hosts: string[]): HostMap[] {
  return state.trial(() => {
    for (const step of steps) applyStep(state, step);
    return hosts.map((host) => hostMap(state.host(host)));
  });
}

/** The hosts before the plan, beside the same hosts after any number of its steps. */
export function PlanPlayer({ sceneUrl, steps }: { sceneUrl: string; steps: Step[] }) {
  const { data: scene, isError } = useQuery({
    queryKey: [sceneUrl],
    queryFn: () => fetchJson<Snapshot>(sceneUrl),
    staleTime: Infinity,
  });
  if (scene) return <Player scene={scene} steps={steps} />;
  return (
    <p className="text-muted">{isError ? 'The maps could not be loaded.' : 'Loading the maps…'}</p>
  );
}

function Player({ scene, steps }: { scene: Snapshot; steps: Step[] }) {
  const state = useMemo(() => new ClusterState(scene), [scene]);
  const [done, setDone] = useState(steps.length);
  const [playing, setPlaying] = useState(false);
  const isPlaying = playing && done < steps.length;

  useEffect(() => {
    if (!isPlaying) return;
    const timer = setInterval(() => setDone((number) => number + 1), STEP_MS);
    return () => clearInterval(timer);
  }, [isPlaying]);

  const current = steps[done - 1];
  const involved = [...new Set(steps.flatMap(hostsOf))];
  const hosts =
    involved.length <= MOST_HOSTS
      ? involved
      : steps.slice(Math.max(0, done - 1), Math.max(1, done)).flatMap(hostsOf);
  const before = mapsAfter(state, [], hosts);
  const after = mapsAfter(state, steps.slice(0, done), hosts);
  const afterLabel = done === 0 ? 'before any step' : `after step ${done}`;
  const tagOrder = taggedVms(steps);
  const uses = [...before, ...after].flatMap(({ cells }) =>
    cells.flatMap((cell) => cell.cores.flat().map(({ use }) => use)),
  );

  return (
    <div className="space-y-3">
      <div className="sticky top-0 z-10 flex items-center gap-3 bg-page py-1.5">
        <Button
          onClick={() => {
            if (!isPlaying && done === steps.length) setDone(0);
            setPlaying(!isPlaying);
          }}
        >
          {isPlaying ? (
            <Pause aria-hidden className="size-3.5" />
          ) : (
            <Play aria-hidden className="size-3.5" />
          )}
          {isPlaying ? 'Pause' : 'Play'}
        </Button>
        <input
          type="range"
          aria-label="Steps played"
          min={0}
          max={steps.length}
          value={done}
          onChange={(event) => {
            setPlaying(false);
            setDone(Number(event.target.value));
          }}
          className="min-w-0 flex-1"
        />
        <span className="text-xs whitespace-nowrap text-muted">
          {done} of {steps.length}
        </span>
      </div>
      {hosts.map((host, index) => (
        <div key={host} className="grid gap-x-4 md:grid-cols-2">
          {[
            { when: 'before the plan', map: before[index], side: 'before' },
            { when: afterLabel, map: after[index], side: 'after' },
          ].map(({ when, map, side }) => (
            <div key={side} className="min-w-0 space-y-1.5">
              <h3 className="text-xs">
                <span className="font-semibold">{host}</span>{' '}
                <span className="text-muted">{when}</span>
              </h3>
              {map && (
                <CoreMap
                  compact
                  map={map}
                  label={`${host} ${when}`}
                  markedVmId={current?.vmId}
                  tagOrder={tagOrder}
                />
              )}
            </div>
          ))}
        </div>
      ))}
      <Legend looks={new Set([...uses, 'bystander'])} />
      <TagKey maps={[...before, ...after]} tagOrder={tagOrder} />
    </div>
  );
}
