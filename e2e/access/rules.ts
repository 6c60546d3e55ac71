/*
 * Who may use each page, route and server action. The walk fails for any that is missing here.
 *   public     anyone
 *   signed-in  any user, who gets only what is their own
 *   project    the members of the project in the address, and reviewers
 *   reviewer   reviewers and administrators
 *   admin      administrators
 *   api-key    nobody by a session: only a key counts. lib/api tests what each key may do
 */

const words = (text) => text.trim().split(/\s+/);
const all = (rule, names) => Object.fromEntries(names.map((name) => [name, rule]));

const IN_CLUSTER = words(`
  aggregates connection decisions/[decision] failures findings fit flavors groups hosts
  hosts/[host] overview plans plans/[plan] plans/new plans/settings policy projects settings usage vms
  vms/[vm] vms/[vm]/migrate vms/[vm]/resize enforcement enforcement/[rule] what-if maintenance maintenance/new maintenance/[run]
`);

export const PAGES = {
  ...all('public', ['/sign-in', '/setup']),
  ...all(
    'signed-in',
    words(`
    / /account /account/keys /account/sign-on /api-reference /calculator /notifications /projects
    /requests /requests/new
  `),
  ),
  ...all('project', ['/projects/[cluster]/[project]', '/requests/[request]']),
  ...all('reviewer', ['/requests/capacity', '/requests/use']),
  ...all(
    'admin',
    words('/activity /clusters /clusters/[cluster] /connect /import /users /users/keys'),
  ),
  ...all(
    'admin',
    IN_CLUSTER.map((page) => `/clusters/[cluster]/${page}`),
  ),
};

/** Other views of a page, which are walked too. */
export const QUERIES = {
  '/projects/[cluster]/[project]': ['?tab=flavors', '?tab=requests', '?csv=VMs'],
  '/requests/[request]': ['?edit'],
  '/account/keys': ['?new'],
  '/requests': ['?tab=decided'],
  '/calculator': ['?cluster=demo&host=colo-14cpu'],
};

export const ROUTES = {
  'GET /metrics': 'api-key',
  // Its key is the token of one hand-over.
  'POST /api/maintenance/callback': 'api-key',
  ...all(
    'api-key',
    words('GET POST PUT PATCH DELETE OPTIONS').map((method) => `${method} /api/v1/[[...path]]`),
  ),
  ...all('public', ['GET /api/health', 'GET /sign-in/oidc', 'GET /sign-in/oidc/callback']),
  ...all('signed-in', ['GET /api/search', 'GET /api/session']),
  ...all('admin', [
    'POST /api/imports',
    'GET /api/tasks',
    'GET /api/templates/[name]',
    'GET /api/clusters/[cluster]/sync',
    'GET /clusters/[cluster]/snapshot',
    'GET /clusters/[cluster]/hosts/[host]/nova.conf',
    'GET /clusters/[cluster]/plans/[plan]/progress',
    'GET /clusters/[cluster]/plans/[plan]/scene',
    'GET /clusters/[cluster]/vms/[vm]/domain.xml',
  ]),
};

export const ACTIONS = {
  ...all('public', words('createFirstAdminAction signInAction demoSignInAction signOutAction')),
  ...all(
    'signed-in',
    words('changePasswordAction createKeyAction linkAction markReadAction revokeKeyAction'),
  ),
  ...all('project', words('fileRequestAction reviseRequestAction withdrawRequestAction')),
  ...all('reviewer', words('actOnUseAction decideRequestAction retryApplicationAction')),
  ...all(
    'admin',
    words(`
    allowActionsAction applySplitAction changeAction copyAction deleteCopyAction
    cancelOperationAction cancelPlanAction connectAction
    createClusterAction createPlanAction createVmAction deleteAggregateAction deleteClassAction
    deleteClusterAction deleteFlavorAction deleteGroupAction deleteHostAction
    deleteProjectAction deleteUserAction deleteVmAction discardPlanAction disconnectAction
    enableKeyAction unlinkUserAction
    enableHostsAction freezePlanAction installFlavorsAction limitMovesAction migrateVmAction
    optimizeStartAction pausePlanAction placeAction removeSourceAction replanAction runAllAction
    runStepAction saveAggregateAction saveClassAction saveConnectionAction saveFlavorAction
    saveGroupAction saveHostAction savePlanningAction savePolicyAction saveProjectAction
    saveSourceAction saveUseReviewAction saveUserAction settleOperationAction
    startSelectedAction startVmAction stopSearchAction stopVmAction syncAction
    releaseVmAction resumeAutomaticAction forgetRefusalsAction makeRoomForRetryAction releaseRoomAction
    resizeVmAction makeRoomToResizeAction answerResizeAction confirmHostOffAction evacuateAction
      createRunAction startRunAction pauseRunAction cancelRunAction discardRunAction amendRunAction
      enforceRuleAction repinVmAction repinHostAction closeHostAction skipHostAction markDoneAction handOverAgainAction
      testConnectionAction testSourceAction updateClusterAction updateVmAction withdrawStartAction
  `),
  ),
};

/** Fields for the actions that refuse an empty form before they ask who sent it. */
export const FORMS = {
  startSelectedAction: { vm: 'db-1' },
  saveHostAction: { cellCount: 1, coresPerCell: 1, threadsPerCore: 1, memoryMiBPerCell: 1024 },
  savePlanningAction: {
    maxMigrations: 1,
    perHost: 1,
    perCluster: 1,
    idleWatts: 1,
    'automatic.minGain': 1,
    'automatic.coolDownMinutes': 1,
  },
  fileRequestAction: { justification: 'Because.' },
  reviseRequestAction: { justification: 'Because.' },
};
