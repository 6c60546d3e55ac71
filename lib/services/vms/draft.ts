import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { stated } from '@/lib/model/collections';
import { dateOf } from '@/lib/model/dates';
import { sriovPortOn } from '@/lib/model/devices';
import { HeadroomError, invalid, parseInput } from '@/lib/model/errors';
import { labelSchema, metadataSchema, nameSchema } from '@/lib/model/fields';
import { placementProperties } from '@/lib/model/image';
import { requirementsOf } from '@/lib/model/requirements';
import { type Vm, type VmOptions, vmInputSchema } from '@/lib/model/vm';
import { whyNotAdmitted } from '@/lib/scheduler/admission';
import { checkCreatable, newVm } from '@/lib/scheduler/request';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { checkHostsExist } from '../inventory/aggregates';

export const newVmSchema = vmInputSchema.extend({ flavor: nameSchema });

/** A checked VM that is not stored yet. */
export function draftVm(state: ClusterState, input: unknown): Vm {
  const { flavor: flavorName, ...options } = parseInput(newVmSchema, input);
  const flavor = state.flavors.get(flavorName);
  if (!flavor) throw invalid(`The cluster has no flavor named ${flavorName}.`, 'flavor');
  checkReferences(state, options);
  const { newVmImage = {} } = state.settings;
  const image = Object.keys(newVmImage).length > 0 && { imageProperties: newVmImage };
  const vm = newVm(randomUUID(), flavor, { ...options, ...image });
  checkCreatable(state, vm);
  return vm;
}

/** A request as any of the cloud's users could make it. */
export const questionSchema = vmInputSchema
  .pick({ priority: true, group: true, zone: true })
  .extend({
    flavor: nameSchema,
    project: nameSchema.optional(),
    image: labelSchema.optional().describe("The id or name of one of the cloud's images."),
    imageProperties: metadataSchema
      .optional()
      .describe('Besides those of `image`, or in its place.'),
    bootsFromVolume: z.boolean().default(false),
    sriovNetworks: z
      .array(labelSchema)
      .max(64)
      .default([])
      .describe('The physical network of each SR-IOV port.'),
  });

/** A VM that is only asked about. Headroom could not create it with that image, volume or ports. */
export function imagineVm(state: ClusterState, input: unknown): Vm {
  const {
    flavor: flavorName,
    image,
    imageProperties,
    bootsFromVolume,
    sriovNetworks,
    ...options
  } = parseInput(questionSchema, input);
  const listed = state.flavors.get(flavorName);
  if (!listed) throw invalid(`The cluster has no flavor named ${flavorName}.`, 'flavor');
  const chosen = state.settings.images?.find(({ id, name }) => image === id || image === name);
  if (image !== undefined && !chosen)
    throw invalid(
      `The cluster knows no image ${image} that asks anything of a host. Leave it out, or give its properties.`,
      'image',
    );
  const properties = placementProperties(
    chosen || imageProperties
      ? { ...chosen?.properties, ...imageProperties }
      : (state.settings.newVmImage ?? {}),
  );
  const vm = newVm(randomUUID(), bootsFromVolume ? { ...listed, diskGiB: 0 } : listed, {
    ...stated(options),
    name: listed.name,
    ...(Object.keys(properties).length > 0 && { imageProperties: properties }),
  });
  checkReferences(state, vm, { needsProject: options.project !== undefined });
  checkCreatable(state, vm);
  const { pciNumaPolicy: numaPolicy = 'legacy' } = requirementsOf(vm);
  const pciRequests = sriovNetworks.map((network) => ({ ...sriovPortOn(network), numaPolicy }));
  return {
    ...vm,
    ...(bootsFromVolume && { bootsFromVolume }),
    ...(pciRequests.length > 0 && { pciRequests }),
  };
}

export function checkReferences(
  state: ClusterState,
  { project, group, hostAffinity }: VmOptions,
  { needsProject = true } = {},
): void {
  if (needsProject && !state.projects.has(project))
    throw invalid(`The cluster has no project named ${project}.`, 'project');
  if (group !== null && !state.groups.has(group))
    throw invalid(`The cluster has no group named ${group}.`, 'group');
  checkHostsExist(state, hostAffinity?.hosts ?? [], 'hostAffinity.hosts');
}

export function whyNotAdmittedToday(state: ClusterState, vm: Vm): string | null {
  return whyNotAdmitted(state, vm, dateOf(new Date()));
}

/** Every start and every new VM passes here, whichever door it came by. */
export function requireAdmitted(state: ClusterState, vm: Vm): void {
  const reason = whyNotAdmittedToday(state, vm);
  if (reason) throw new HeadroomError('forbidden', reason);
}
