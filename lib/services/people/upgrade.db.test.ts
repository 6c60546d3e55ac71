import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { apply, readMigrations } from '@/lib/platform/database/migrate';
import { DEFAULT_POLICY } from '@/lib/scheduler/presets';
import { databaseUrl } from '@/test/database-url';

/** Stores rows as release 0.1 did, in a schema that is rolled back, and migrates them. */
async function upgraded(inserts, query) {
  const client = new pg.Client(databaseUrl());
  await client.connect();
  onTestFinished(async () => {
    await client.query('ROLLBACK');
    await client.end();
  });
  const [initial, ...later] = readMigrations(process.cwd());
  await client.query('BEGIN; CREATE SCHEMA earlier; SET LOCAL search_path = earlier');
  await apply(client, [initial]);
  await client.query(inserts);
  await apply(client, later);
  return (await client.query({ text: query, rowMode: 'array' })).rows;
}

test('linked users begin their 30 days, and whoever came by a group still needs one', async () => {
  const rows = await upgraded(
    `INSERT INTO "User" (id, name, email, "roleFromGroups", "updatedAt")
     SELECT id, id, id || '@test.example', id = 'grouped', now()
     FROM unnest(ARRAY['edited', 'grouped', 'invited', 'local']) id;
     INSERT INTO "Account" (id, "accountId", "providerId", "userId", "updatedAt")
     SELECT id, 'https://login.example ' || id, 'oidc', id, now() FROM "User" WHERE id <> 'local';
     INSERT INTO "AuditEntry" (actor, action, summary) VALUES
       ('system', 'user.update', 'Changed edited@test.example: Reviewer, by their groups at the identity provider'),
       ('admin', 'user.update', 'Changed invited@test.example: Reviewer')`,
    'SELECT id, "needsGroup", "confirmedAt" = now(), "lapsesAt" FROM "User" ORDER BY id',
  );
  expect(rows).toEqual([
    ['edited', true, true, null],
    ['grouped', true, true, null],
    ['invited', false, true, null],
    ['local', false, null, null],
  ]);
});

test('stored notifications find their projects, or are left to administrators', async () => {
  const rows = await upgraded(
    `INSERT INTO "User" (id, name, email, "updatedAt") VALUES ('u', 'u', 'u@test.example', now());
     INSERT INTO "Cluster" (id, name, settings) VALUES ('c', 'cloud', '{}');
     INSERT INTO "Project" ("clusterId", name, key, spec, revision) VALUES ('c', 'my lab', 'k', '{}', 1);
     INSERT INTO "AllocationRequest" (id, "clusterId", "projectKey", "projectName", "isFirst",
       requested, justification, "requesterId", "requestedBy")
     VALUES ('r', 'c', 'k', 'my lab', false, '{}', 'More.', 'u', 'u@test.example');
     INSERT INTO "AllocationEvent" ("projectKey", actor, kind, text, "flavorClass")
     VALUES ('k', 'reviewer', 'revoked', 'Idle.', 'compute');
     INSERT INTO "Notification" (id, "userId", about, title, text, href) VALUES
       ('ending', 'u', 'end k 2027-01-01 7', '', '', '/projects/cloud/my%20lab'),
       ('failure', 'u', 'application a', '', '', '/requests/r'),
       ('request', 'u', '1', '', '', '/requests/r'),
       ('revoked', 'u', '2', 'Project my lab has lost the compute class', 'Idle. Its…', '/projects/cloud/my%20lab')`,
    'SELECT id, "projectKey", role FROM "Notification" ORDER BY id',
  );
  expect(rows).toEqual([
    ['ending', 'k', 'admin'],
    ['failure', null, 'admin'],
    ['request', 'k', 'admin'],
    ['revoked', 'k', 'admin'],
  ]);
});

test('an open request may give up the classes that its project had when it asked', async () => {
  const rows = await upgraded(
    `INSERT INTO "Cluster" (id, name, settings) VALUES ('c', 'cloud', '{}');
     INSERT INTO "Project" ("clusterId", name, key, spec, revision)
     SELECT 'c', key, key, '{"classes": ["compute"]}', 1 FROM unnest(ARRAY['edited', 'same']) key;
     INSERT INTO "AllocationRequest" (id, "clusterId", "projectKey", "projectName", "isFirst",
       requested, justification, "requesterId", "requestedBy")
     SELECT key, 'c', key, name, false, '{}', 'Less.', 'u', 'u@test.example' FROM "Project";
     INSERT INTO "AllocationEvent" ("projectKey", actor, kind, text, at)
     VALUES ('edited', 'admin', 'set', '', now() + interval '1 hour')`,
    'SELECT id, "heldClasses" FROM "AllocationRequest" ORDER BY id',
  );
  expect(rows).toEqual([
    ['edited', []],
    ['same', ['compute']],
  ]);
});

test('a cluster whose VMs would break the default policy keeps the one that it had', async () => {
  const rows = await upgraded(
    `INSERT INTO "Cluster" (id, name, settings) SELECT id, id, '{}' FROM unnest(ARRAY['1', '1.5']) id;
     INSERT INTO "Project" ("clusterId", name, key, spec, revision) SELECT id, 'p', id, '{}', 1 FROM "Cluster";
     INSERT INTO "Host" ("clusterId", name, spec, revision)
     SELECT id, 'h', jsonb_build_object('ramRatio', id::numeric), 1 FROM "Cluster";
     INSERT INTO "Vm" ("clusterId", id, "projectName", options, flavor, state, "hostName", cells, revision)
     SELECT id, 'v', 'p', '{"priority": null}', '{"extraSpecs": {"hw:cpu_priority": "high"}}',
       'running', 'h', '[]', 1 FROM "Cluster"`,
    'SELECT policy FROM "Cluster" ORDER BY id',
  );
  const { filters, weighers, ...rest } = DEFAULT_POLICY;
  const added = [
    'priority-memory',
    'isolated-aggregates',
    'build-failures',
    'hypervisor-version',
    'pci',
  ];
  const isOld = (id) => !added.includes(id);
  const former = {
    ...rest,
    filters: filters.filter(isOld),
    weighers: Object.fromEntries(Object.entries(weighers).filter(([id]) => isOld(id))),
  };
  expect(rows).toEqual([[null], [former]]);
});
