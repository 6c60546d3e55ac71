import { z } from 'zod';
import type { Aggregate } from '@/lib/model/cluster';
import {
  type CloudChange,
  ownProviderId,
  ownProviderName,
  RATIO_CLASSES,
} from '@/lib/model/enforcement';
import { conflict } from '@/lib/model/errors';
import { hasStatus, nullOn } from '../http/failures';
import type { Reply } from '../http/http-client';
import { route } from '../http/replies';
import type { NovaWrite, Session } from './api/session';
import { listAggregates } from './read/hosts';

type Change<Kind extends CloudChange['kind']> = CloudChange & { kind: Kind };

/** The first that lets all of an inventory be reserved. */
const PLACEMENT_VERSION = 26;
const MOST_TRIES = 5;

export function applyChange(session: Session, change: CloudChange): Promise<void> {
  switch (change.kind) {
    case 'inventory':
      return setOwnInventory(session, change);
    case 'ratio':
      return setRatio(session, change);
    case 'traits':
      return setTraits(session, change);
    case 'specs':
      return setSpecs(session, change);
    case 'add-aggregate':
      return addAggregate(session, change);
    case 'delete-aggregate':
      return deleteAggregate(session, change);
  }
}

function tellPlacement(
  session: Session,
  method: NovaWrite['method'],
  path: string,
  body?: object,
): Promise<Reply> {
  return session.write({
    service: 'placement',
    method,
    path,
    body,
    microversion: PLACEMENT_VERSION,
  });
}

/** Placement refuses a write if the provider has changed since it was read, as each allocation makes it. */
async function untilCurrent(readAndWrite: () => Promise<unknown>): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      await readAndWrite();
      return;
    } catch (error) {
      if (!hasStatus(error, 409) || tries === MOST_TRIES) throw error;
    }
  }
}

const inventoriesSchema = z.object({
  resource_provider_generation: z.number(),
  inventories: z.record(z.string(), z.looseObject({})),
});

async function setOwnInventory(
  session: Session,
  { providerId, resourceClass, after }: Change<'inventory'>,
): Promise<void> {
  const uuid = ownProviderId(providerId);
  const provider = route`/resource_providers/${uuid}`;
  const read = () =>
    nullOn([404], session.get('placement', `${provider}/inventories`, inventoriesSchema));
  if (after && !(await read())) {
    const body = { uuid, name: ownProviderName(providerId), parent_provider_uuid: providerId };
    await tellPlacement(session, 'POST', '/resource_providers', body);
  }
  if (after) await tellPlacement(session, 'PUT', route`/resource_classes/${resourceClass}`);

  await untilCurrent(async () => {
    const current = await read();
    if (!current) return;
    const { [resourceClass]: _earlier, ...others } = current.inventories;
    // An empty provider stays: a nova-compute that has it cached fails its next claim once it is gone.
    const inventories = { ...others, ...(after && { [resourceClass]: after }) };
    return tellPlacement(session, 'PUT', `${provider}/inventories`, { ...current, inventories });
  });
}

function setRatio(session: Session, { providerId, ratio, after }: Change<'ratio'>): Promise<void> {
  const path = route`/resource_providers/${providerId}/inventories/${RATIO_CLASSES[ratio]}`;
  return untilCurrent(async () => {
    const current = await session.get('placement', path, z.looseObject({}));
    return tellPlacement(session, 'PUT', path, { ...current, allocation_ratio: after });
  });
}

const traitsSchema = z.object({
  resource_provider_generation: z.number(),
  traits: z.array(z.string()),
});

async function setTraits(
  session: Session,
  { providerId, add, remove }: Change<'traits'>,
): Promise<void> {
  for (const name of add) await tellPlacement(session, 'PUT', route`/traits/${name}`);
  const path = route`/resource_providers/${providerId}/traits`;
  await untilCurrent(async () => {
    const current = await session.get('placement', path, traitsSchema);
    const traits = [...new Set([...current.traits, ...add])].filter(
      (name) => !remove.includes(name),
    );
    return tellPlacement(session, 'PUT', path, { ...current, traits });
  });
}

async function setSpecs(session: Session, { flavorId, specs }: Change<'specs'>): Promise<void> {
  const path = route`/flavors/${flavorId}/os-extra_specs`;
  const set = specs.flatMap(({ key, after }) => (after === null ? [] : [[key, after]]));
  if (set.length > 0)
    await session.write({ method: 'POST', path, body: { extra_specs: Object.fromEntries(set) } });
  for (const { key } of specs.filter(({ after }) => after === null))
    await nullOn([404], session.write({ method: 'DELETE', path: path + route`/${key}` }));
}

async function findAggregate(session: Session, name: string) {
  const aggregate = (await listAggregates(session)).find((each) => each.name === name);
  const path = route`/os-aggregates/${aggregate?.id ?? ''}`;
  const act = (body: object) => session.write({ method: 'POST', path: `${path}/action`, body });
  return aggregate && { ...aggregate, path, act };
}

async function addAggregate(session: Session, { name, metadata, hosts }: Aggregate): Promise<void> {
  if (!(await findAggregate(session, name)))
    await session.write({ method: 'POST', path: '/os-aggregates', body: { aggregate: { name } } });
  const aggregate = await findAggregate(session, name);
  if (!aggregate) throw conflict(`The aggregate ${name} was deleted as it was being made.`);
  await aggregate.act({ set_metadata: { metadata } });
  for (const host of hosts)
    if (!aggregate.hosts.includes(host)) await aggregate.act({ add_host: { host } });
}

async function deleteAggregate(session: Session, { name }: Aggregate): Promise<void> {
  const aggregate = await findAggregate(session, name);
  if (!aggregate) return;
  for (const host of aggregate.hosts) await aggregate.act({ remove_host: { host } });
  await session.write({ method: 'DELETE', path: aggregate.path });
}

export async function forgetNames(session: Session, prefix: string): Promise<void> {
  const classesSchema = z.object({ resource_classes: z.array(z.object({ name: z.string() })) });
  const { resource_classes: classes } = await session.get(
    'placement',
    '/resource_classes',
    classesSchema,
  );
  const { traits } = await session.get(
    'placement',
    '/traits',
    traitsSchema.pick({ traits: true }),
    { name: `startswith:${prefix}` },
  );
  const paths = [
    ...classes
      .filter(({ name }) => name.startsWith(prefix))
      .map(({ name }) => route`/resource_classes/${name}`),
    ...traits.filter((name) => name.startsWith(prefix)).map((name) => route`/traits/${name}`),
  ];
  for (const path of paths) await nullOn([404, 409], tellPlacement(session, 'DELETE', path));
}
