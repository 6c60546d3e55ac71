import {
  type CloudChange,
  ownProviderId,
  ownProviderName,
  RATIO_CLASSES,
} from '@/lib/model/enforcement';
import type { Host } from '@/lib/model/host';
import { RATIO_KEYS } from '@/lib/scheduler/ratios';
import {
  aggregateEdit,
  deletion,
  openstack,
  propertyCommands,
  quoted,
} from '../inventory/cloud-commands';

const PLACEMENT = '--os-placement-api-version 1.26 resource';

/** The `openstack` commands that make the changes. Those for Placement need the plug-in osc-placement. */
export function commandsFor(changes: CloudChange[]): string[] {
  const made = changes.flatMap(namesMadeBy);
  return [...new Set(made), ...changes.flatMap(commandsOf)];
}

function namesMadeBy(change: CloudChange): string[] {
  if (change.kind === 'traits')
    return change.add.map((name) =>
      openstack('--os-placement-api-version 1.26 trait create', [], name),
    );
  const isNew = change.kind === 'inventory' && change.before === null;
  return isNew ? [openstack(`${PLACEMENT} class set`, [], change.resourceClass)] : [];
}

function commandsOf(change: CloudChange): string[] {
  switch (change.kind) {
    case 'inventory':
      return inventoryCommands(change);
    case 'traits': {
      const traits = [...change.kept, ...change.add].map((name): [string, string] => [
        'trait',
        name,
      ]);
      return [openstack(`${PLACEMENT} provider trait set`, traits, change.providerId)];
    }
    case 'ratio': {
      const { host, providerId, ratio, after, inConf } = change;
      if (inConf)
        return [
          `# In nova.conf on ${host}, under [DEFAULT]. Then restart nova-compute.`,
          `# ${RATIO_KEYS[ratio]} = ${after}`,
        ];
      return [
        openstack(
          `${PLACEMENT} provider inventory set --amend`,
          [['resource', `${RATIO_CLASSES[ratio]}:allocation_ratio=${after}`]],
          providerId,
        ),
      ];
    }
    case 'specs': {
      const side = (which: 'before' | 'after') =>
        Object.fromEntries(
          change.specs.flatMap((spec) => (spec[which] === null ? [] : [[spec.key, spec[which]]])),
        );
      return propertyCommands('flavor', change.flavorId, side('before'), side('after'));
    }
    case 'add-aggregate':
      return aggregateEdit(undefined, change)?.lines ?? [];
    case 'delete-aggregate':
      return [
        ...(aggregateEdit(change, { ...change, hosts: [] })?.lines ?? []),
        ...deletion('aggregate', change).lines,
      ];
  }
}

function inventoryCommands({
  providerId,
  resourceClass,
  after,
  isNewProvider,
}: CloudChange & { kind: 'inventory' }): string[] {
  const id = ownProviderId(providerId);
  if (!after)
    return [
      openstack(`${PLACEMENT} provider inventory delete`, [['resource-class', resourceClass]], id),
    ];
  const create = openstack(
    `${PLACEMENT} provider create`,
    [
      ['parent-provider', providerId],
      ['uuid', id],
    ],
    ownProviderName(providerId),
  );
  const amounts = Object.entries(after).map(([field, amount]): [string, string] => [
    'resource',
    `${resourceClass}:${field}=${amount}`,
  ]);
  return [
    ...(isNewProvider ? [create] : []),
    openstack(`${PLACEMENT} provider inventory set --amend`, amounts, id),
  ];
}

/**
 * Deletes the providers that undoing has left empty. A nova-compute keeps its providers in a cache,
 * and fails every claim once one of them is gone, until it is restarted
 * (`get_allocations_for_provider_tree` in `nova/scheduler/client/report.py`). No API can have it
 * forget one, so Headroom never deletes a provider itself.
 */
export function removalScript(hosts: readonly Host[]): string {
  const calls = hosts.map(
    ({ name, provider }) => `remove ${quoted(name)} ${ownProviderId(provider?.id ?? '')}`,
  );
  return [REMOVE_FUNCTION, ...calls, ''].join('\n');
}

const REMOVE_FUNCTION = `#!/usr/bin/env bash
set -e

# A host that is disabled when its turn comes stays so, with its reason.
remove() {
  status=$(openstack compute service list --service nova-compute --host="$1" -f value -c Status)
  if [ "$status" = enabled ]; then
    openstack compute service set --disable --disable-reason 'Restarting nova-compute' -- "$1" nova-compute
  fi
  openstack ${PLACEMENT} provider delete "$2"
  read -rp "Restart nova-compute on $1 and press Enter. "
  if [ "$status" = enabled ]; then
    openstack compute service set --enable -- "$1" nova-compute
  fi
}
`;
