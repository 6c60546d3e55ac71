import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { pick } from '@/lib/model/collections';
import { ROLES } from '@/lib/model/user';
import { AWAITING_CONFIRMATION } from '@/lib/model/vm';
import { runtime } from '@/lib/platform/runtime';
import { checkAlerts } from '@/lib/services/alerts/check';
import { listOwnKeys } from '@/lib/services/api/keys';
import { advanceMaintenance } from '@/lib/services/maintenance/advance';
import { solvePlan } from '@/lib/services/plans/solve';
import { readCluster } from '@/lib/services/store/read-cluster';
import { seedUsageHistory } from '@/lib/services/usage/demo-history';
import { user } from '@/test/allocations';
import { client, OPERATIONS, resolve, send } from '@/test/api/client';
import { addressOf, RUNNING_VM, storeExampleCluster } from '@/test/api/world';
import { startLocalServer } from '@/test/local-server';
import { startOvirtEngine } from '@/test/ovirt-engine';
import { alterHost, alterVm } from '@/test/plans';
import { useRuntime } from '@/test/services';

/* Every operation of the OpenAPI document, as each kind of caller. A new one is covered by itself. */

/** Kept apart from the declarations, so that opening an operation up takes two decisions. */
const FOR_TENANTS = `getCaller listOwnProjects getOwnProject listOwnVms listOwnFlavors listOffers
  listRequests fileRequest getRequest reviseRequest withdrawRequest`.split(/\s+/);
const FOR_REVIEWERS = ['decideRequest', 'listClassCapacity'];

/** A reviewer passes the door, but does not speak for the project. */
const FOR_MANAGERS = ['fileRequest', 'reviseRequest', 'withdrawRequest'];

const FOR_OPERATORS =
  `syncCluster setHostStatus confirmHostOff launchVms startVm stopVm repinVm repinHost
  migrateVm makeRoom withdrawMakeRoom startVms resizeVm makeRoomToResize confirmResize revertResize
  cancelOperation settleOperation createPlan discardPlan runPlan pausePlan cancelPlan stopSearch runStep
  replan releaseVm resumeAutomaticMode createMaintenanceRun amendMaintenanceRun discardMaintenanceRun
  startMaintenanceRun pauseMaintenanceRun cancelMaintenanceRun markHostDone skipHost includeHost handOverHostAgain
  holdRoom releaseRoom approveAction declineAction withdrawApproval askToRunPlan askToStartRun
  askForAutomaticMode forgetRefusedMoves`.split(/\s+/);

/** A viewer may send any other GET, and these, which change nothing. */
const QUESTIONS = ['reviewRule', 'compareCopy', 'countHostsNeeded'];
const SECRETS = ['listAudit', 'listUsers', 'getUser', 'listKeys', 'listWebhooks', 'listDeliveries'];

/** The roles that may use it. The last is the one that the test does it with. */
function rolesFor({ id, method }) {
  if (FOR_MANAGERS.includes(id)) return ['admin', 'operator', 'reviewer', 'tenant'];
  if (FOR_TENANTS.includes(id)) return ROLES;
  if (FOR_REVIEWERS.includes(id)) return ['admin', 'reviewer'];
  if (FOR_OPERATORS.includes(id)) return ['admin', 'operator'];
  const isRead = (method === 'GET' && !SECRETS.includes(id)) || QUESTIONS.includes(id);
  return isRead ? ['admin', 'operator', 'viewer'] : ['admin'];
}

useRuntime();

const callers = {};
let [engine, receiver] = [];
beforeAll(async () => {
  for (const role of ROLES) callers[role] = await client(role);
  callers.stranger = await client('tenant');
  callers.metrics = await client('admin', { keyRole: 'metrics' });
  engine = await startOvirtEngine();
  receiver = await startLocalServer(() => ({}));
});
afterAll(async () => {
  await Promise.all([engine.close(), receiver.close()]);
  await runtime().db.delivery.deleteMany();
  await runtime().db.destination.deleteMany();
});

const NAMES = {
  hosts: 'cmp-03',
  flavors: 'c2.16',
  classes: 'memory',
  aggregates: 'rack-1',
  groups: 'spread',
  projects: 'idle',
};

/** Makes the object that a path parameter stands for. */
const MAKERS = {
  name: ({ path }) => NAMES[path.split('/')[5]],
  host: () => 'cmp-03',
  rule: () => 'flavor-cap',
  user: async () => (await user('tenant')).id,
  key: async () => (await listOwnKeys((await client('tenant')).owner))[0].id,
  webhook: async () => (await callers.admin.ok('POST', '/webhooks', BODIES.createWebhook())).id,
  async approval(operation, post, at) {
    await requireApproval(operation, post, at);
    return (await post(`vms/${RUNNING_VM}/stop`)).error.approvalId;
  },
  async run(_, post) {
    const { id } = (await post('maintenance-runs', { reason: 'Test', hosts: ['cmp-03'] })).body;
    await advanceMaintenance(id);
    return id;
  },
  vm: ({ id }) =>
    ({ startVm: 'small', makeRoom: 'big', withdrawMakeRoom: 'big' })[id] ?? RUNNING_VM,
  operation: async (_, post) => (await post(`vms/${RUNNING_VM}/migrate`, { to: 'cmp-02' })).body.id,
  decision: async (_, post) => (await post('vms/big/start')).error.details.at(-1).split('/').at(-1),
  hold: async (_, post) => (await post('holds', { flavor: 'c2.4' })).body.hold.id,
  async plan(_, post) {
    const { id } = (await post('vms/big/make-room')).body;
    await solvePlan(id);
    return id;
  },
  async request(_, _post, { cluster }) {
    const { example } = OPERATIONS.find(({ id }) => id === 'fileRequest').body;
    return (await callers.tenant.ok('POST', '/requests', { ...example, cluster })).id;
  },
};

async function beginMaintenance(_, post, { run }) {
  await post(`maintenance-runs/${run}/start`);
  await advanceMaintenance(run);
}

function awaitConfirmation(_, _post, { cluster, vm }) {
  return alterVm(cluster, vm, { cloudState: AWAITING_CONFIRMATION });
}

function loseHost(_, _post, { cluster, name }) {
  return alterHost(cluster, name, { status: 'down' });
}

function makeLibvirt(_, _post, { cluster }) {
  return callers.admin.ok('PATCH', `/clusters/${cluster}?confirm=true`, {
    settings: { platform: 'libvirt' },
  });
}

function requireApproval(_, _post, { cluster }) {
  return callers.admin.ok('PUT', `/clusters/${cluster}/approvals`, { required: true });
}

function connectToEngine(_, _post, { cluster }) {
  return callers.admin.ok(
    'PUT',
    `/clusters/${cluster}/connection?confirm=true`,
    BODIES.testConnection(),
  );
}

function fetchUsage(_, _post, { cluster }) {
  return callers.admin.ok('PUT', `/clusters/${cluster}/usage/source`, BODIES.replaceUsageSource());
}

async function turnToCopy(_, post, at) {
  at.cluster = (await post('what-if/copies', BODIES.copyCluster(at))).body.name;
}

/** For the examples whose addresses are not the test's own, or whose names can be taken only once. */
const BODIES = {
  testConnection: () => pick(engine.access, ['platform', 'url', 'username', 'password']),
  replaceConnection: () => BODIES.testConnection(),
  connectCloud: ({ cluster }) => ({ name: `${cluster}-cloud`, ...BODIES.testConnection() }),
  replaceUsageSource: () => ({ url: receiver.url }),
  createWebhook: () => ({ address: receiver.url, name: randomUUID() }),
  copyCluster: ({ cluster }) => ({ name: `${cluster}-copy` }),
  importFiles() {
    const form = new FormData();
    form.append('files', new Blob(['Flavor,vCPUs,RAM (MiB)\nnew.large,8,16384\n']), 'flavors.csv');
    return form;
  },
};

/** A Nova cluster with a capped flavor. No job reads it here. Gives what stands for the review. */
async function connectToNova(_, post, { cluster }) {
  const extraSpecs = { 'headroom:max_per_host': '1' };
  await callers.admin.ok('PATCH', `/clusters/${cluster}/flavors/c2.2`, { extraSpecs });
  const connection = { create: { sealedAccess: '', facts: {}, syncMinutes: 1440 } };
  await runtime().db.cluster.update({
    where: { name: cluster },
    data: { driver: 'openstack', actionsAllowed: true, connection },
  });
  const { fingerprint } = (await post('enforcement/flavor-cap/review', {})).body;
  return { fingerprint };
}

/** What must have happened first. A list gets an item, so that its schema is put to the test. */
const BEFORE = {
  pausePlan: (_, post, { plan }) => post(`plans/${plan}/run`),
  cancelPlan: (_, post, { plan }) => post(`plans/${plan}/run`),
  withdrawMakeRoom: (_, post) => post('vms/big/make-room'),
  settleOperation: (_, _post, { operation: id }) =>
    runtime().db.operation.update({ where: { id }, data: { outcomeUnknown: true } }),
  listOperations: MAKERS.operation,
  listPlans: MAKERS.plan,
  listMaintenanceRuns: MAKERS.run,
  pauseMaintenanceRun: beginMaintenance,
  cancelMaintenanceRun: beginMaintenance,
  markHostDone: beginMaintenance,
  handOverHostAgain: beginMaintenance,
  includeHost: (_, post, { run, host }) => post(`maintenance-runs/${run}/hosts/${host}/skip`),
  confirmResize: awaitConfirmation,
  revertResize: awaitConfirmation,
  getDeadHost: loseHost,
  confirmHostOff: loseHost,
  listRequests: MAKERS.request,
  repinVm: makeLibvirt,
  async repinHost(operation, post, at) {
    await makeLibvirt(operation, post, at);
    at.name = 'cmp-01';
    const { placement } = (await readCluster({ name: at.cluster })).state.vm(RUNNING_VM);
    const dedicatedSet = `0-31,^${placement.cells[0].pins[0]}`;
    await alterHost(at.cluster, at.name, { dedicatedSet });
  },
  getConnection: connectToEngine,
  disconnectCloud: connectToEngine,
  allowActions: connectToEngine,
  syncCluster: connectToEngine,
  getUsageSource: fetchUsage,
  listUsage: async (_, _post, { cluster }) =>
    seedUsageHistory((await readCluster({ name: cluster })).row.id),
  getForecast: (...args) => BEFORE.listUsage(...args),
  getUsageHistory: (...args) => BEFORE.listUsage(...args),
  changeCopy: turnToCopy,
  compareCopy: turnToCopy,
  listApprovals: MAKERS.approval,
  askToRunPlan: requireApproval,
  askToStartRun: requireApproval,
  async askForAutomaticMode(operation, post, at) {
    await callers.admin.ok('PATCH', `/clusters/${at.cluster}/planning`, {
      automatic: { enabled: true },
    });
    await requireApproval(operation, post, at);
  },
  listAlerts: async (_, _post, { cluster }) =>
    checkAlerts((await readCluster({ name: cluster })).row.id),
  listWebhooks: MAKERS.webhook,
  listDeliveries: async () => callers.admin.ok('POST', `/webhooks/${await MAKERS.webhook()}/test`),
  getEnforcement: connectToNova,
  reviewRule: connectToNova,
  applyRule: connectToNova,
};

async function arrange(operation) {
  const at = { cluster: await storeExampleCluster(), project: 'web' };
  const base = `/clusters/${at.cluster}`;
  await callers.admin.ok('PATCH', `${base}/projects/web`, {
    managers: [callers.tenant.owner.email],
  });
  const post = (path, body) => callers.admin.call('POST', `${base}/${path}`, body);
  for (const { name } of operation.parameters.filter((each) => each.in === 'path'))
    at[name] ??= await MAKERS[name]?.(operation, post, at);
  const made = await BEFORE[operation.id]?.(operation, post, at);
  const example =
    operation.id === 'applyRule' ? made : (BODIES[operation.id]?.(at) ?? operation.body?.example);
  const body = typeof example?.cluster === 'string' ? { ...example, cluster: at.cluster } : example;
  const isConfirmed = ['deleteCluster', 'importSnapshot', 'replaceConnection'].includes(
    operation.id,
  );
  const query = isConfirmed ? { confirm: true } : {};
  const address = addressOf(operation, at, query);
  return { cluster: at.cluster, request: [operation.method, address, body] };
}

function fieldsIn(schema) {
  if (typeof schema !== 'object' || schema === null) return [];
  const node = resolve(schema);
  return [...Object.keys(node.properties ?? {}), ...Object.values(node).flatMap(fieldsIn)];
}

describe.each(OPERATIONS)('$id', (operation) => {
  const roles = rolesFor(operation);
  const role = roles.at(-1);
  const seesHosts = role !== 'reviewer' && role !== 'tenant';

  test('answers 401 without a good key, before it looks at anything else', async () => {
    const address = addressOf(operation, {}, { nonsense: 1 });
    const body = operation.method === 'GET' ? undefined : 'not JSON';
    const { secret } = callers.admin;
    for (const authorization of ['', 'Bearer', `Bearer ${secret}0`, `Basic ${secret}`, secret]) {
      const reply = await send(null, operation.method, address, body, { authorization });
      expect(reply).toMatchObject({ status: 401, error: { code: 'unauthenticated' } });
      expect(reply.headers.get('www-authenticate')).toBe('Bearer');
    }
  });

  test(`works for the role ${role} as documented, and for no lesser one`, async () => {
    expect([operation['x-role'], operation['x-roles']]).toEqual([role, roles]);
    const { cluster, request } = await arrange(operation);
    const lesser = ROLES.filter((other) => !roles.includes(other));
    if (FOR_MANAGERS.includes(operation.id)) lesser.push('reviewer');
    for (const other of [...lesser, 'metrics'])
      expect((await callers[other].call(...request)).status, other).toBe(403);

    if (role === 'tenant') {
      const { status, text } = await callers.stranger.call(...request);
      const isAboutWeb = operation.path.includes('{') || operation.method !== 'GET';
      expect(status).toBe(isAboutWeb ? 404 : 200);
      expect(text).not.toMatch(/"web|theirs|cmp-0|solver/);
    }

    const reply = await callers[role].ok(...request);
    if (reply?.items) expect(reply.items).not.toEqual([]);
    if (!seesHosts) expect(JSON.stringify(reply)).not.toMatch(/cmp-0|rack-1/);
    if (role === 'tenant') expect(JSON.stringify(reply)).not.toContain('theirs');
    // Lists across clusters would slow down as these pile up.
    const made = { name: { startsWith: cluster.replace(/-copy$/, '') } };
    await runtime().db.vm.deleteMany({ where: { cluster: made } });
    await runtime().db.cluster.deleteMany({ where: made });
  });

  if (!seesHosts) {
    test('has no field for a host, a pin or other projects', () => {
      const [success] = Object.values(operation.responses);
      const fields = fieldsIn(success);
      expect(fields).not.toEqual([]);
      expect(
        fields.filter((name) => /host|pin|cell|placement|claim|specs|projects/i.test(name)),
      ).toEqual([]);
    });
  }
});

test('operation ids are unique, and every body has an example', () => {
  expect(new Set(OPERATIONS.map(({ id }) => id)).size).toBe(OPERATIONS.length);
  expect(OPERATIONS.filter(({ body }) => body && !body.example)).toEqual([]);
});
