import { expect, test } from 'vitest';
import { cluster, pinned, pinnedHost, start } from '@/test/builders';
import { ADMIN, store, useRuntime } from '@/test/services';
import { getItem } from './inventory/catalog';
import { saveProject } from './inventory/projects';
import { createUser } from './people/users';
import { listProjects, viewProject } from './project-views';

useRuntime();

const modules = import.meta.glob(['./**/*.ts', '!./**/*.test.ts', '!./**/*-worker.ts'], {
  eager: true,
});

/** A use case is an exported function whose first parameter is the actor. */
const useCases = Object.values(modules)
  .flatMap((exported) => Object.entries(exported))
  .filter(
    ([, value]) =>
      typeof value === 'function' && /^(async )?function \w+\(\s*_?actor\b/.test(String(value)),
  )
  // These are told which permission to ask for.
  .filter(([name]) => !['authorise', 'changeCluster', 'prepareChange'].includes(name));

/** Each of these answers for the actor's own projects, requests and account alone. */
const OPEN_TO_ALL = [
  'listProjects',
  'viewProject',
  'changeOwnPassword',
  'viewOwnLink',
  'beginOwnLink',
  'listOffers',
  'listRequests',
  'viewRequest',
  'findWaitingRequest',
  'fileRequest',
  'reviseRequest',
  'withdrawRequest',
  'listNotifications',
  'findNotificationLink',
  'search',
  'countUnread',
  'markRead',
  'listOwnKeys',
  'createKey',
  'revokeKey',
  'listEveryRequest',
];

const FOR_REVIEWERS = [
  'decideRequest',
  'appraiseRequest',
  'retryApplication',
  'listFailedApplications',
  'listPresentTerms',
  'capacityByClass',
  'reviewUse',
  'actOnUse',
];

test('the use cases are found', () => {
  expect(useCases.map(([name]) => name)).toEqual(
    expect.arrayContaining([...OPEN_TO_ALL, ...FOR_REVIEWERS, 'saveHost', 'runStep']),
  );
});

test.each(useCases)('%s refuses a role that has no permissions', async (_name, useCase) => {
  await expect(async () =>
    useCase({ ...ADMIN, role: 'new role' }, 'any', 'any', 'any'),
  ).rejects.toMatchObject({ code: 'forbidden' });
});

test.each(useCases.filter(([name]) => !OPEN_TO_ALL.includes(name)))(
  '%s lets in nobody whom it is not for',
  async (name, useCase) => {
    for (const role of FOR_REVIEWERS.includes(name) ? ['tenant'] : ['reviewer', 'tenant']) {
      await expect(async () =>
        useCase({ ...ADMIN, role }, 'any', 'any', 'any'),
      ).rejects.toMatchObject({ code: 'forbidden' });
    }
  },
);

/** The use cases that let the role past their first check. */
async function openTo(role) {
  const open = [];
  for (const [name, useCase] of useCases) {
    const attempt = async () => useCase({ ...ADMIN, role }, 'any', 'any', 'any');
    if ((await attempt().catch((error) => error))?.code !== 'forbidden') open.push(name);
  }
  return open;
}

test('a viewer may only read, and an operator deletes and configures nothing', async () => {
  const ofViewer = await openTo('viewer');
  const isRead = (name) =>
    /^(view|list|get|read|explain|count|compare|export|sample|glance|review|look|cause|find|suggest)/.test(
      name,
    );
  const OWN_ACCOUNT = [
    'changeOwnPassword',
    'beginOwnLink',
    'markRead',
    'createKey',
    'revokeKey',
    'search',
  ];
  expect(ofViewer.filter((name) => !isRead(name)).sort()).toEqual(OWN_ACCOUNT.sort());

  const ofOperator = (await openTo('operator')).filter((name) => !ofViewer.includes(name));
  expect(ofOperator).toEqual(expect.arrayContaining(['runAll', 'migrateVm', 'setHostStatus']));
  const configures =
    /^(delete|save|update|remove|add|connect|disconnect|allow|enforce|copy|change|install|test)|Import|User|Cluster$/;
  expect(ofOperator.filter((name) => configures.test(name))).toEqual([]);
});

test("a tenant sees their own projects with no host or pin, and another's as if it did not exist", async () => {
  const state = cluster([pinnedHost('secret-host')], {
    projects: [{ name: 'mine' }, { name: 'theirs' }],
  });
  start(state, pinned(2), { id: 'my-vm', project: 'mine' });
  start(state, pinned(2), { id: 'their-vm', project: 'theirs' });
  const name = await store(state);
  const member = { name: 'Member', email: 'member@test.example', role: 'tenant' };
  const tenant = {
    ...member,
    id: await createUser(ADMIN, { ...member, password: 'a long enough password' }),
  };
  const { item, revision } = await getItem(ADMIN, name, 'projects', 'mine');
  await saveProject(ADMIN, name, { ...item, members: [member.email] }, revision);

  expect(await listProjects(tenant)).toMatchObject([{ name: 'mine', used: { vcpus: 2 } }]);
  const seen = JSON.stringify(await viewProject(tenant, name, 'mine'));
  expect(seen).toContain('my-vm');
  expect(seen).not.toMatch(/secret-host|pins|their/);

  const refusal = (project) =>
    viewProject(tenant, name, project).catch(({ code, message }) => ({ code, message }));
  expect(await refusal('theirs')).toEqual(await refusal('no-such-project'));
  expect(await viewProject({ ...tenant, role: 'reviewer' }, name, 'theirs')).toMatchObject({
    name: 'theirs',
  });
});
