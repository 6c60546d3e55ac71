/*
 * Who may use each page, route and server action. The walk fails for any that is missing here.
 *   public     anyone
 *   signed-in  any user, who gets only what is their own
 *   project    the members of the project in the address, and reviewers
 *   reviewer   reviewers and administrators
 *   viewer     viewers, operators and administrators
 *   operator   operators and administrators
 *   admin      administrators
 *   api-key    nobody by a session: only a key counts. lib/api tests what each key may do
 */

const words = (text) => text.trim().split(/\s+/);
const all = (rule, names) => Object.fromEntries(names.map((name) => [name, rule]));

const IN_CLUSTER = words(`
  aggregates connection decisions/[decision] failures findings fit flavors groups hosts
  hosts/[host] overview plans plans/[plan] plans/new plans/settings policy projects settings usage vms
  vms/[vm] vms/[vm]/migrate vms/[vm]/resize enforcement enforcement/[rule] what-if maintenance maintenance/new maintenance/[run]
  approvals approvals/[approval] report alerts efficiency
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
  ...all('admin', words('/connect /users /users/keys /alerts/webhooks')),
  // The page for imports only tells them whom to ask.
  ...all('viewer', words('/activity /alerts /clusters /clusters/[cluster] /import')),
  ...all(
    'viewer',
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
  // Its key is the one-time token.
  'POST /api/setup': 'api-key',
  ...all(
    'api-key',
    words('GET POST PUT PATCH DELETE OPTIONS').map((method) => `${method} /api/v1/[[...path]]`),
  ),
  ...all('public', ['GET /api/health', 'GET /sign-in/oidc', 'GET /sign-in/oidc/callback']),
  ...all('signed-in', ['GET /api/search', 'GET /api/session']),
  ...all('admin', ['POST /api/imports', 'GET /api/templates/[name]']),
  ...all('viewer', [
    'GET /api/tasks',
    'GET /api/clusters/[cluster]/sync',
    'GET /clusters/[cluster]/snapshot',
    'GET /clusters/[cluster]/hosts/[host]/nova.conf',
    'GET /clusters/[cluster]/plans/[plan]/progress',
    'GET /clusters/[cluster]/plans/[plan]/scene',
    'GET /clusters/[cluster]/plans/[plan]/script',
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
    addDestinationAction allowActionsAction applySplitAction changeAction connectAction copyAction
    createClusterAction createVmAction deleteAggregateAction deleteClassAction deleteClusterAction
    deleteCopyAction deleteDestinationAction deleteFlavorAction deleteGroupAction deleteHostAction
    deleteProjectAction deleteUserAction deleteVmAction disconnectAction enableKeyAction
    enforceRuleAction installFlavorsAction removeSourceAction requireApprovalAction
    saveAggregateAction saveAlertRulesAction saveClassAction saveConnectionAction saveFlavorAction
    saveGroupAction saveHostAction savePlanningAction savePolicyAction saveProjectAction
    saveSourceAction saveUseReviewAction saveUserAction testConnectionAction testDestinationAction
    testSourceAction unlinkUserAction updateClusterAction updateVmAction
  `),
  ),
  ...all(
    'operator',
    words(`
    amendRunAction answerResizeAction askForAutomaticModeAction askToRunPlanAction
    askToStartRunAction cancelOperationAction cancelPlanAction cancelRunAction carryOutAction
    closeHostAction confirmHostOffAction createPlanAction createRunAction decideApprovalAction
    discardPlanAction discardRunAction enableHostsAction evacuateAction forgetRefusalsAction
    freezePlanAction handOverAgainAction includeHostAction limitMovesAction makeRoomForRetryAction
    makeRoomToResizeAction markDoneAction migrateVmAction optimizeStartAction pausePlanAction
    pauseRunAction placeAction releaseRoomAction releaseVmAction repinHostAction repinVmAction
    replanAction resizeVmAction resumeAutomaticAction runAllAction runStepAction
    settleOperationAction skipHostAction startRunAction startSelectedAction startVmAction
    stopSearchAction stopVmAction syncAction withdrawApprovalAction withdrawStartAction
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
