import { expect, test } from 'vitest';
import { addDays, dateOf } from '@/lib/model/dates';
import { runtime } from '@/lib/platform/runtime';
import { decide, editProject, user } from '@/test/allocations';
import { cluster, flavor, pinned, pinnedHost, sharedHost, start } from '@/test/builders';
import { ADMIN, stateOf, store, useRuntime } from '@/test/services';
import { deleteClass, saveClass } from '../inventory/flavor-classes';
import { deleteProject, saveProject } from '../inventory/projects';
import { countUnread, listNotifications } from '../notifications/inbox';
import { listProjects, viewProject } from '../project-views';
import { viewCluster } from '../store/read-cluster';
import { applyDue } from './apply';
import { decideRequest } from './decide';
import { fileRequest, reviseRequest, withdrawRequest } from './file-request';
import { actOnUse } from './use-review';
import { appraiseRequest, listRequests, viewRequest } from './view';

useRuntime();

const TODAY = dateOf(new Date());
const MORE = { quota: { vcpus: 64 }, classes: ['compute'] };

/** Project `lab` uses 6 of its 32 vCPUs, and 16 remain in the compute class. */
async function setUp(otherProjects = []) {
  const state = cluster([sharedHost('general', { cpus: 32 }), pinnedHost('fast', { cpus: 16 })], {
    flavors: [flavor(2, 2), pinned(4, 4, {}, { name: 'c2.4', class: 'compute' })],
    projects: [{ name: 'lab', quota: { vcpus: 32 } }, ...otherProjects],
  });
  start(state, flavor(6), { project: 'lab' });
  const name = await store(state);
  const [manager, member, reviewer] = [
    await user('tenant'),
    await user('tenant'),
    await user('reviewer'),
  ];
  await editProject(name, 'lab', { managers: [manager.email], members: [member.email] });
  const file = (by = manager, changes = {}) =>
    fileRequest(by, {
      cluster: name,
      project: 'lab',
      allocation: MORE,
      justification: 'Solvers need whole cores.',
      ...changes,
    });
  const lab = async () => (await stateOf(name)).projects.get('lab');
  return { name, manager, member, reviewer, file, lab };
}

test('a blank reason is refused, and the review shows 6, 32, 64 and the 16 that remain', async () => {
  const { file, manager, reviewer } = await setUp();
  await expect(file(manager, { justification: ' \n ' })).rejects.toMatchObject({
    code: 'invalid',
    field: 'justification',
  });
  const id = await file();
  expect(await viewRequest(reviewer, id)).toMatchObject({
    used: { vcpus: 6 },
    current: { quota: { vcpus: 32 } },
    requested: { quota: { vcpus: 64 } },
  });
  const [compute] = (await appraiseRequest(reviewer, id)).room;
  expect(compute).toMatchObject({
    name: 'compute',
    best: { vcpus: 4, slots: 4, left: 4, asked: 14 },
  });
});

test('what others were promised is taken off, approvals that still wait included', async () => {
  const { file, reviewer } = await setUp([
    { name: 'rival', quota: { vcpus: 4 }, classes: ['compute'] },
    { name: 'ended', quota: { vcpus: 400 }, classes: ['compute'], endsOn: '2020-01-01' },
    { name: 'ungranted', quota: { vcpus: 400 } },
  ]);
  const later = { quota: { vcpus: 8 }, classes: ['compute'], startsOn: addDays(TODAY, 30) };
  await decide(
    reviewer,
    await file(await user('tenant'), { project: 'later', isFirst: true, allocation: later }),
    { decision: 'approve' },
  );
  const [compute] = (await appraiseRequest(reviewer, await file())).room;
  expect(compute.best).toMatchObject({ slots: 4, promised: 3, left: 1 });
});

test('nothing changes until a decision, and approving less needs its reason', async () => {
  const { file, manager, reviewer, lab } = await setUp();
  const id = await file();
  expect(await lab()).toMatchObject({ quota: { vcpus: 32 }, classes: [] });

  const approve = (vcpus, reason) =>
    decide(reviewer, id, {
      decision: 'approve',
      allocation: { ...MORE, quota: { vcpus } },
      reason,
    });
  await expect(approve(48)).rejects.toMatchObject({ field: 'reason' });
  await expect(approve(65, 'Generous')).rejects.toMatchObject({ field: 'allocation.quota.vcpus' });
  await expect(approve(null, 'Boundless')).rejects.toMatchObject({
    field: 'allocation.quota.vcpus',
  });
  await approve(48, 'Only 16 remain.');

  expect(await lab()).toMatchObject({ quota: { vcpus: 48 }, classes: ['compute'] });
  const seen = await viewRequest(manager, id);
  expect(seen).toMatchObject({
    state: 'approved',
    application: 'applied',
    reason: 'Only 16 remain.',
  });
  expect(seen.history.map(({ kind }) => kind)).toEqual(['applied', 'approved', 'submitted']);
  expect(await listNotifications(manager)).toMatchObject([
    { title: 'The request for project lab was approved in part' },
  ]);
});

test('a question goes back to the project, and its answer to the queue', async () => {
  const { file, manager, reviewer, lab } = await setUp();
  const id = await file();
  await decide(reviewer, id, { decision: 'ask', reason: 'Which solver?' });
  const { version, state, justification } = await viewRequest(manager, id);
  expect(state).toBe('questioned');
  await reviseRequest(
    manager,
    { id, version },
    { allocation: MORE, justification, answer: 'An LP solver.' },
  );
  const answered = await viewRequest(reviewer, id);
  expect(answered.justification).toBe(justification);
  expect(answered.history.slice(0, 2)).toMatchObject([
    { kind: 'answered', text: 'An LP solver.' },
    { kind: 'questioned' },
  ]);
  expect((await listNotifications(reviewer))[0].text).toContain('An LP solver.');
  await expect(
    decideRequest(reviewer, { id, version }, { decision: 'approve' }),
  ).rejects.toMatchObject({ code: 'stale' });

  await expect(decide(reviewer, id, { decision: 'decline', reason: '' })).rejects.toMatchObject({
    field: 'reason',
  });
  await decide(reviewer, id, { decision: 'decline', reason: 'It runs well on standard flavors.' });
  expect(await lab()).toMatchObject({ quota: { vcpus: 32 }, classes: [] });
  await file();
});

test('of two reviewers deciding at once, one wins', async () => {
  const { file, reviewer, lab } = await setUp();
  const id = await file();
  const seen = { id, version: 1 };
  const other = await user('reviewer');
  const [approval, refusal] = await Promise.allSettled([
    decideRequest(reviewer, seen, { decision: 'approve' }),
    decideRequest(other, seen, { decision: 'decline', reason: 'No.' }),
  ]);
  expect([approval.status, refusal.status].sort()).toEqual(['fulfilled', 'rejected']);
  const isApproved = approval.status === 'fulfilled';
  expect((await viewRequest(reviewer, id)).state).toBe(isApproved ? 'approved' : 'declined');
  expect((await lab()).quota.vcpus).toBe(isApproved ? 64 : 32);
});

test('nobody decides a request that they wrote, or that their own project made', async () => {
  const { name, file, manager, reviewer } = await setUp();
  const admin = await user('admin');
  const id = await file(admin);
  await editProject(name, 'lab', { members: [reviewer.email] });
  for (const interested of [admin, reviewer, manager]) {
    await expect(decide(interested, id, { decision: 'approve' })).rejects.toMatchObject({
      code: 'forbidden',
    });
  }
  await decide(await user('admin'), id, { decision: 'approve' });
});

test('a member may look but not ask, a stranger finds nothing, and one request is open at a time', async () => {
  const { file, manager, member, reviewer } = await setUp();
  const stranger = await user('tenant');
  await expect(file(member)).rejects.toMatchObject({ code: 'forbidden' });
  await expect(file(reviewer)).rejects.toMatchObject({ code: 'forbidden' });
  const refusal = (promise) => promise.catch(({ code, message }) => ({ code, message }));
  expect(await refusal(file(stranger))).toEqual(
    await refusal(file(stranger, { project: 'no-such' })),
  );

  const outcomes = await Promise.allSettled([file(), file()]);
  const ids = outcomes.flatMap(({ value }) => value ?? []);
  expect(ids).toHaveLength(1);
  const seen = { id: ids[0], version: 1 };
  expect(await refusal(viewRequest(stranger, seen.id))).toEqual(
    await refusal(viewRequest(stranger, 'no-such')),
  );
  expect(await listRequests(stranger)).toEqual([]);
  expect((await viewRequest(member, seen.id)).mayEdit).toBe(false);
  await expect(withdrawRequest(member, seen)).rejects.toMatchObject({ code: 'forbidden' });
  await withdrawRequest(manager, seen);
});

test("a first project under another's name tells its asker nothing, and the reviewer renames it", async () => {
  const { name, file, reviewer } = await setUp();
  const newcomer = await user('tenant');
  const id = await file(newcomer, { isFirst: true });
  expect(await viewRequest(newcomer, id)).toMatchObject({
    current: null,
    used: { vcpus: 0 },
    history: [{ kind: 'submitted' }],
  });
  expect((await appraiseRequest(reviewer, id)).nameIsTaken).toBe(true);
  await expect(decide(reviewer, id, { decision: 'approve' })).rejects.toMatchObject({
    field: 'project',
  });

  await decide(reviewer, id, { decision: 'approve', project: 'lab-2' });
  expect(await listProjects(newcomer)).toMatchObject([{ name: 'lab-2', quota: { vcpus: 64 } }]);
  expect(await viewProject(newcomer, name, 'lab-2')).toMatchObject({
    mayRequest: true,
    requests: [{ id }],
  });
});

test('a notification is shown only while its reader may see its project', async () => {
  const { name, file, manager, reviewer } = await setUp();
  const newcomer = await user('tenant');
  const decline = { decision: 'decline', reason: 'No.' };
  await decide(reviewer, await file(), decline);
  await decide(reviewer, await file(newcomer, { isFirst: true, project: 'new' }), decline);
  const titles = async (reader) => (await listNotifications(reader)).map(({ title }) => title);
  expect(await titles(reviewer)).toHaveLength(2);
  expect(await titles(manager)).toEqual(['The request for project lab was declined']);
  expect(await titles(newcomer)).toEqual(['The request for project new was declined']);

  const demoted = { ...reviewer, role: 'tenant' };
  expect([await titles(demoted), await countUnread(demoted)]).toEqual([[], 0]);
  await editProject(name, 'lab', { managers: [], members: [reviewer.email] });
  expect(await titles(demoted)).toEqual(['New request for project lab']);
  expect(await titles(manager)).toEqual([]);
});

test('an approval waits for its start date, and a later one takes its place', async () => {
  const { file, manager, reviewer, lab } = await setUp();
  const approveFrom = async (vcpus) => {
    const id = await file(manager, {
      allocation: { quota: { vcpus }, startsOn: addDays(TODAY, 2) },
    });
    await decide(reviewer, id, { decision: 'approve' });
    return id;
  };
  const [first, second] = [await approveFrom(40), await approveFrom(50)];
  await applyDue();
  expect((await lab()).quota.vcpus).toBe(32);
  expect((await viewRequest(manager, first)).application).toBe('superseded');
  expect((await viewRequest(manager, second)).application).toBe('scheduled');

  await runtime().db.application.update({
    where: { requestId: second },
    data: { dueAt: new Date() },
  });
  await applyDue();
  expect((await lab()).quota.vcpus).toBe(50);
});

test('what is decided while an approval waits stands, and the rest of it is applied', async () => {
  const { name, file, manager, reviewer, lab } = await setUp();
  await editProject(name, 'lab', { classes: ['compute'] });
  const allocation = {
    quota: { vcpus: 64, vms: 9 },
    classes: ['compute', 'memory'],
    startsOn: addDays(TODAY, 2),
    endsOn: addDays(TODAY, 90),
  };
  const id = await file(manager, { allocation });
  await decide(reviewer, id, { decision: 'approve' });

  const revocation = { cluster: name, project: 'lab', class: 'compute', reason: 'Idle.' };
  await actOnUse(reviewer, { ...revocation, action: 'revoke' });
  await editProject(name, 'lab', { quota: { vcpus: 16 } });
  await runtime().db.application.update({ where: { requestId: id }, data: { dueAt: new Date() } });
  await applyDue();
  const terms = { quota: { vcpus: 16, vms: 9 }, classes: ['memory'], endsOn: allocation.endsOn };
  expect(await lab()).toMatchObject(terms);
  const { granted, history } = await viewRequest(manager, id);
  expect(granted).toMatchObject(allocation);
  expect(history[0]).toMatchObject({ kind: 'applied', allocation: terms });
});

test('what an open request only repeats follows the project, and a stale page decides nothing', async () => {
  const { name, file, manager, reviewer, lab } = await setUp();
  await editProject(name, 'lab', { quota: { vcpus: 32, vms: 5 }, classes: ['compute'] });
  const present = { quota: { vcpus: 32, vms: 5 }, classes: ['compute'] };
  await expect(file(manager, { allocation: present })).rejects.toThrow('has now');
  const id = await file(manager, { allocation: { ...present, quota: { vcpus: 64, vms: 5 } } });
  const seen = await viewRequest(reviewer, id);

  const revocation = { cluster: name, project: 'lab', class: 'compute', reason: 'Idle.' };
  await actOnUse(reviewer, { ...revocation, action: 'revoke' });
  await editProject(name, 'lab', { quota: { vcpus: 40, vms: 8 } });
  await expect(decideRequest(reviewer, seen, { decision: 'approve' })).rejects.toThrow('Reload');
  await decide(reviewer, id, { decision: 'approve' });
  expect(await lab()).toMatchObject({ quota: { vcpus: 64, vms: 8 }, classes: [] });
});

test('an open request lets go of a class that is deleted', async () => {
  const { name, file, manager, reviewer } = await setUp();
  const { row } = await viewCluster(ADMIN, name);
  await saveClass(ADMIN, name, { name: 'spare', needsGrant: true }, row.settingsRevision);
  await editProject(name, 'lab', { classes: ['spare'] });
  const id = await file(manager, { allocation: { quota: { vcpus: 64 }, classes: ['spare'] } });
  await deleteClass(ADMIN, name, 'spare');
  expect((await viewRequest(reviewer, id)).requested.classes).toEqual([]);
});

test('an approval takes away the classes that the request gave up, and no others', async () => {
  const { name, file, manager, reviewer, lab } = await setUp();
  await editProject(name, 'lab', { classes: ['compute'] });
  const id = await file(manager, { allocation: { quota: { vcpus: 64 } } });
  await editProject(name, 'lab', { classes: ['compute', 'memory'] });
  expect((await appraiseRequest(reviewer, id)).keptClasses).toEqual(['memory']);
  await decide(reviewer, id, { decision: 'approve' });
  expect(await lab()).toMatchObject({ quota: { vcpus: 64 }, classes: ['memory'] });

  const { row } = await viewCluster(ADMIN, name);
  await saveClass(ADMIN, name, { name: 'memory', needsGrant: false }, row.settingsRevision);
  await decide(reviewer, await file(), { decision: 'approve' });
  expect((await lab()).classes, 'an open class has no box').toEqual(['compute', 'memory']);
});

test('the history cannot be edited, and a new project of an old name has none of it', async () => {
  const { name, manager, reviewer, file } = await setUp([{ name: 'short-lived' }]);
  await editProject(name, 'short-lived', { managers: [manager.email] });
  const id = await file(manager, { project: 'short-lived' });
  const { db } = runtime();
  await expect(db.allocationEvent.updateMany({ data: { text: 'Rewritten' } })).rejects.toThrow(
    'cannot be edited',
  );
  await expect(db.allocationEvent.deleteMany()).rejects.toThrow('cannot be edited');

  await deleteProject(ADMIN, name, 'short-lived', true);
  const heir = await user('tenant');
  await saveProject(ADMIN, name, { name: 'short-lived', managers: [heir.email] }, null);
  expect(await viewProject(heir, name, 'short-lived')).toMatchObject({
    requests: [],
    history: [{ kind: 'set' }],
  });
  await expect(decide(reviewer, id, { decision: 'approve' })).rejects.toThrow('has been withdrawn');
});
