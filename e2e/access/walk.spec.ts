import { ROLE_LABELS } from '@/lib/model/user';
import { pressAndConfirm } from '../connected';
import { button, expect, field, fillIn, link, main, signIn, switchTo, test } from '../fixtures';
import { callAction, fill, findActions, findPages, findRoutes } from './doors';
import { ACTIONS, FORMS, PAGES, QUERIES, ROUTES } from './rules';

const STRANGER = { email: 'stranger@test.example', password: 'a long enough password' };
const HOST_OR_PIN = /\b(cmp|gen|nfv|gpu|epyc|colo)-\d\d|pinned to|\bpins\b/i;

const FOR_OTHERS = /Secret plans|stranger@/;

/** `web` is the project in every address. The tenant manages it, and the stranger manages `telco`. */
const PERSONAS = {
  anonymous: { passes: ['public'], mustNotSee: /analytics|genomics|telco|db-1/ },
  tenant: { passes: ['public', 'signed-in', 'project'], mustNotSee: /analytics|genomics|telco/ },
  stranger: {
    passes: ['public', 'signed-in'],
    mustNotSee: /analytics|genomics|imaging|pt-1042|db-1|Secret plans/,
  },
  reviewer: { passes: ['public', 'signed-in', 'project', 'reviewer'], mustNotSee: HOST_OR_PIN },
  viewer: { passes: ['public', 'signed-in', 'viewer'], mustNotSee: FOR_OTHERS },
  operator: { passes: ['public', 'signed-in', 'viewer', 'operator'], mustNotSee: FOR_OTHERS },
};

const segments = {
  cluster: 'demo',
  project: 'web',
  host: 'colo-14cpu',
  vm: 'db-1',
  name: 'hosts.csv',
  path: 'clusters',
  rule: 'entitlement',
};

const lastSegment = (url) => new URL(url, 'http://any').pathname.split('/').at(-1);

test.beforeAll(async ({ browser, server }) => {
  const page = await browser.newPage({ baseURL: server.url });
  await signIn(page, 'Administrator');
  await page.goto('/users?new');
  await fillIn(page, { Name: 'Stranger', Email: STRANGER.email, Password: STRANGER.password });
  await button(page, 'Create user').click();
  await expect(link(page, STRANGER.email)).toBeVisible();
  await page.goto('/clusters/demo/projects?edit=telco');
  await fillIn(page, { Managers: STRANGER.email });
  await button(page, 'Save').click();
  await expect(page.getByRole('dialog')).toBeHidden();

  await page.goto('/clusters/demo/plans');
  segments.plan = lastSegment(
    await page
      .getByRole('table', { name: 'plans', exact: true })
      .locator('tbody a')
      .first()
      .getAttribute('href'),
  );
  await page.goto('/clusters/demo/maintenance');
  segments.run = lastSegment(await link(page, 'Kernel update').getAttribute('href'));
  await page.goto('/clusters/demo/vms?q=status-page');
  await link(page, 'status-page').click();
  segments.decision = lastSegment(
    await page.getByRole('link', { name: /^Why / }).first().getAttribute('href'),
  );

  // It stays in the list once the requirement has been lifted again.
  await page.goto('/clusters/demo/approvals');
  await pressAndConfirm(page, 'Require a second person');
  await button(page, 'Ask to end approvals').click();
  await expect(main(page)).toContainText('Waiting for approval');
  const approval = page.url();
  segments.approval = lastSegment(approval);
  await switchTo(page, 'Operator');
  await page.goto(approval);
  await button(page, 'Approve').click();
  await expect(main(page)).toContainText('A second person has approved it.');
  await switchTo(page, 'Administrator');
  await page.goto(approval);
  await button(page, 'Carry it out').click();
  await expect(main(page)).toContainText('Any operator can act on this cluster alone.');

  await page.goto('/requests/new?cluster=demo&project=web');
  await field(page, 'vCPUs').fill('900');
  await field(page, 'Technical justification').fill('Secret plans of web.');
  await button(page, 'Submit request').click();
  await expect(main(page)).toContainText('Waiting for review');
  segments.request = lastSegment(page.url());
  await page.close();
});

async function become(page, persona) {
  if (persona in ROLE_LABELS) await signIn(page, ROLE_LABELS[persona]);
  if (persona !== 'stranger') return;
  await page.goto('/sign-in');
  await field(page, 'Email').fill(STRANGER.email);
  await field(page, 'Password').fill(STRANGER.password);
  await button(page, 'Sign in').click();
  await expect(button(page, 'Sign out')).toBeVisible();
}

/** A reply may repeat what its own address or arguments said. */
function expectNoLeak(persona, asked, text) {
  const echoed = [segments.host, segments.vm].filter((name) => asked.includes(name));
  const rest = echoed.reduce((left, name) => left.replaceAll(name, ''), text);
  const { passes, mustNotSee } = PERSONAS[persona];
  for (const secret of passes.includes('viewer') ? [mustNotSee] : [HOST_OR_PIN, mustNotSee]) {
    expect.soft(secret.exec(rest)?.[0], `${persona} at ${asked}`).toBeUndefined();
  }
}

test('every page, route and server action has a rule', () => {
  expect(findPages().sort()).toEqual(Object.keys(PAGES).sort());
  expect(findRoutes().sort()).toEqual(Object.keys(ROUTES).sort());
  expect(
    findActions()
      .map(({ name }) => name)
      .sort(),
  ).toEqual(Object.keys(ACTIONS).sort());
});

test('the addresses of the walk are real ones, and do show hosts to an administrator', async ({
  page,
}) => {
  await signIn(page, 'Administrator');
  for (const pattern of Object.keys(PAGES).filter((each) => each.includes('['))) {
    expect((await page.request.get(fill(pattern, segments))).status(), pattern).toBe(200);
  }
  expect(await (await page.request.get('/clusters/demo/hosts')).text()).toMatch(HOST_OR_PIN);
});

for (const [persona, { passes }] of Object.entries(PERSONAS)) {
  test(`pages and routes as ${persona}`, async ({ page }) => {
    await become(page, persona);
    for (const [pattern, rule] of Object.entries(PAGES)) {
      for (const query of ['', ...(QUERIES[pattern] ?? [])]) {
        const url = fill(pattern, segments) + query;
        const response = await page.request.get(url);
        const streamed = await page.request.get(url, { headers: { rsc: '1' } });
        expectNoLeak(persona, url, (await response.text()) + (await streamed.text()));
        if (rule === 'public') continue;
        if (persona === 'anonymous') expect.soft(lastSegment(response.url()), url).toBe('sign-in');
        else expect.soft(response.status(), url).toBe(passes.includes(rule) ? 200 : 404);
      }
    }

    for (const [route, rule] of Object.entries(ROUTES)) {
      const [method, pattern] = route.split(' ');
      const url = `${fill(pattern, segments)}?q=c`;
      const response = await page.request.fetch(url, {
        method,
        headers: { 'x-requested-with': 'test' },
      });
      expectNoLeak(persona, url, await response.text());
      const refusal = persona === 'anonymous' || rule === 'api-key' ? 401 : 403;
      expect.soft(response.status(), route).toBe(passes.includes(rule) ? 200 : refusal);
    }
  });

  test(`server actions as ${persona}`, async ({ page }) => {
    await become(page, persona);
    const refusals = { anonymous: 'unauthenticated', project: 'not-found' };
    for (const action of findActions()) {
      const rule = ACTIONS[action.name];
      if (rule === 'public') continue;
      // An operator gets past the door, and must find nothing behind it to change.
      const isOperating = rule === 'operator' && passes.includes(rule);
      const args = argumentsFor(action, rule, isOperating ? 'no-such' : segments.cluster);
      const { text, code, status } = await callAction(
        page.request,
        action,
        fill(action.page, segments),
        args,
      );
      expectNoLeak(persona, `${action.name} ${fill(action.page, segments)}`, text);
      if (!passes.includes(rule)) {
        const byRule = persona === 'viewer' ? undefined : refusals[rule];
        expect.soft(code, action.name).toBe(refusals[persona] ?? byRule ?? 'forbidden');
      } else {
        expect.soft(status, action.name).toBeLessThan(400);
        expect.soft(['unauthenticated', 'fault'], action.name).not.toContain(code);
        if (isOperating) expect.soft(code, action.name).not.toBe('forbidden');
      }
    }
  });
}

test("another project's address answers as one that does not exist", async ({ page }) => {
  await become(page, 'stranger');
  const pairs = [
    ['/projects/demo/web', '/projects/demo/no-such'],
    [`/requests/${segments.request}`, '/requests/no-such'],
    ['/requests/new?cluster=demo&project=web', '/requests/new?cluster=demo&project=no-such'],
  ];
  for (const pair of pairs) {
    const answers = [];
    for (const url of pair) {
      const status = (await page.goto(url)).status();
      answers.push([status, await main(page).innerText(), await page.title()]);
    }
    expect(answers[0]).toEqual(answers[1]);
    expect(answers[0][0]).toBe(404);
  }
});

function argumentsFor({ name, parameters }, rule, cluster) {
  const form = new FormData();
  for (const [key, value] of Object.entries(FORMS[name] ?? {})) form.set(key, String(value));
  const byName = {
    ...segments,
    cluster,
    id: rule === 'admin' || rule === 'operator' ? segments.plan : segments.request,
    until: new Date().toISOString(),
    hosts: [segments.host],
    // Out of date, so that a walk by someone who may act changes nothing.
    version: 0,
  };
  const byType = {
    FormData: form,
    number: 0,
    boolean: false,
    string: 'any',
    'string | null': null,
  };
  return parameters.map(
    ([parameter, type]) => byName[parameter] ?? (type in byType ? byType[type] : {}),
  );
}
