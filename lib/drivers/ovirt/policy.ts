import type { Policy } from '@/lib/model/cluster';
import { PROPERTIES } from '@/lib/scheduler/policy';
import { PRESETS } from '@/lib/scheduler/presets';
import type { Reading } from '../reading';
import type { Engine } from './engine';
import type { EngineCluster } from './schemas';

const DEFAULT_PRESET = 'ovirt-none';

/** The built-in policies have the same ids on every engine. */
const PRESET_IDS = new Map([
  ['b4ed2332-a7ac-4d5f-9596-99a439cb2812', DEFAULT_PRESET],
  ['20d25257-b4bd-4589-92a6-c4c5c5d3fd1a', 'ovirt-evenly-distributed'],
  ['5a2b0939-7d46-4b73-a469-e9c2c7fc6a53', 'ovirt-power-saving'],
  ['8d5d7bec-68de-4a67-b53e-0ac54686d579', 'ovirt-vm-evenly-distributed'],
  ['7677771e-5eab-422e-83fa-dc04080d21b7', 'ovirt-cluster-maintenance'],
]);

export function policyOf(reading: Reading<Engine>, cluster: EngineCluster): Policy | null {
  const presetId = PRESET_IDS.get(cluster.scheduling_policy?.id ?? '');
  if (!presetId) reading.note('The cluster has a custom scheduling policy, and "none" is assumed');
  const preset = PRESETS.find(({ id }) => id === (presetId ?? DEFAULT_PRESET));

  const properties: Policy['properties'] = {};
  for (const { name, value } of cluster.custom_scheduling_policy_properties) {
    const property = PROPERTIES.get(name);
    const amount = Number(value);
    // A default is left unsaid, so that the policy is still known by its preset's name.
    if (!property || amount === property.default) continue;
    if (amount >= property.min && amount <= property.max) properties[name] = amount;
    else reading.note('Policy properties that are out of range are ignored', name);
  }
  return preset ? { ...preset.policy, properties } : null;
}
