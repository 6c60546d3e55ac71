import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeEach, expect, vi } from 'vitest';
import { openstackCloud } from '@/lib/drivers/openstack/openstack-cloud';
import { readOpenstackAccess } from '@/lib/formats/credentials/openstack-access';
import { IMPATIENT } from '../drivers';
import { startLocalServer } from '../local-server';
import { recorder } from './recorder';
import { CLOUD, describeRequest, readTape, writeTape } from './tape';

/** The lab's `clouds.yaml`. With it the tests run against the lab, and record their tapes anew. */
const labFile = process.env.HEADROOM_RECORD_LAB;
const lab = labFile && readOpenstackAccess(readFileSync(labFile, 'utf8'), { cloud: 'lab' });

const LAB_IMAGE = '11111111-1111-4111-8111-111111111111';
const LAB_NETWORK = '22222222-2222-4222-8222-222222222222';

/** In a replay our clock is this far ahead of the cloud's, which the driver must allow for. */
const SKEW_MS = 5 * 3_600_000;

/** Gives the recorded replies to each request in turn, and moves the clock as they did. */
function player(name) {
  const tape = readTape(name);
  let now = Math.min(...[...tape.values()].map(([first]) => first.at));
  vi.setSystemTime(now + SKEW_MS);
  const unknown = [];
  function forward(request) {
    const exchanges = tape.get(describeRequest(request));
    if (!exchanges) {
      unknown.push(describeRequest(request));
      return { status: 418, at: now };
    }
    const exchange = exchanges.length > 1 ? exchanges.shift() : exchanges[0];
    now = Math.max(now, exchange.at);
    vi.setSystemTime(now + SKEW_MS);
    return { ...structuredClone(exchange), at: now, token: 'a-token' };
  }
  return { forward, unknown };
}

export function loginAs(user, project, password = lab ? lab.login.password : 'not-on-tape') {
  const domain = { name: 'Default' };
  return {
    method: 'password',
    user: { name: user, domain },
    password,
    project: { name: project, domain },
  };
}

/**
 * The OpenStack lab, as recorded on a tape. The tests of a file share it, and run in order.
 * `alter(pattern, change)` lets one test change the replies to matching requests, and
 * `answer(pattern, reply)` gives a reply of its own without asking the lab.
 */
export async function useLab(name) {
  const source = lab ? recorder(lab.url) : player(name);
  const clouds = [];
  let alterations = [];
  let answers = [];
  let cloudTime = 0;

  const server = await startLocalServer(async (request) => {
    const described = describeRequest(request);
    const own = answers.find(({ pattern }) => pattern.test(described))?.reply(request);
    if (own === 'hang up') return own;
    if (own) return { ...own, headers: { date: new Date(cloudTime).toUTCString() } };

    const { at, status, id, token, body } = await source.forward(request);
    cloudTime = at;
    const headers = {
      date: new Date(at).toUTCString(),
      ...(id && { 'x-openstack-request-id': id }),
      ...(token && { 'x-subject-token': token }),
    };
    const text = JSON.stringify(body ?? null);
    const reply = {
      status,
      headers,
      body: JSON.parse(body?.token ? text.replaceAll(CLOUD, server.url) : text),
    };
    for (const { pattern, change } of alterations) {
      if (pattern.test(described) && change(reply.body, request) === 'hang up') return 'hang up';
    }
    return reply;
  });

  const access = {
    platform: 'openstack',
    url: `${server.url}/identity`,
    login: loginAs('admin', 'admin'),
    region: 'RegionOne',
    interface: 'public',
    ca: null,
    image: LAB_IMAGE,
    network: LAB_NETWORK,
    powerWebhook: null,
  };

  beforeEach(() => {
    server.requests.length = 0;
  });

  afterEach(() => {
    alterations = [];
    answers = [];
    expect(source.unknown?.splice(0) ?? [], 'Not on the tape. Record it again.').toEqual([]);
  });

  afterAll(async () => {
    await Promise.all([...clouds.map((cloud) => cloud.close()), server.close()]);
    if (lab) writeTape(name, source.exchanges);
    vi.useRealTimers();
  });

  return {
    access,
    pauseMs: lab ? 1000 : 0,
    requests: server.requests,
    cloudTime: () => cloudTime,
    /** This test's requests that match, as the tape describes them. */
    sent: (pattern) => server.requests.map(describeRequest).filter((each) => pattern.test(each)),
    alter: (pattern, change) => alterations.push({ pattern, change }),
    answer: (pattern, reply) => answers.push({ pattern, reply }),
    connect(changes = {}) {
      clouds.push(openstackCloud({ ...access, ...changes }, IMPATIENT));
      return clouds.at(-1);
    },
  };
}
