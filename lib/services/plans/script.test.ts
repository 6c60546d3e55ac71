import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { Goal } from '@/lib/planner/plan';
import { cluster, pinned, pinnedHost, start } from '@/test/builders';
import { checkedPlan } from '@/test/planner/planning';
import { scriptFor } from './script';

/** Keeps its servers in cloud.json, and logs every command that changes one. */
const FAKE_OPENSTACK = `#!${process.execPath}
const fs = require('node:fs');
const cloud = JSON.parse(fs.readFileSync('cloud.json', 'utf8'));
const args = process.argv.slice(2);
const server = cloud.servers[args.at(-1)];
if (args[1] === 'show') console.log(args.includes('status') ? server.status : server.host);
else if (args[1] === 'list') {
  const host = args[args.indexOf('--host') + 1];
  for (const [id, each] of Object.entries(cloud.servers)) if (each.host === host) console.log(id);
} else if (args[0] === 'compute') cloud.disabled = { host: args.at(-2), after: cloud.log.length };
else cloud.log.push(args);
if (args[1] === 'migration') server.status = 'SHUTOFF';
if (args[1] === 'migrate' && !server.rollsBack) {
  server.host = args[args.indexOf('--host') + 1];
  if (!args.includes('--live-migration')) server.status = 'VERIFY_RESIZE';
}
fs.writeFileSync('cloud.json', JSON.stringify(cloud));
`;

/** Drains a running VM and then a stopped one, on a cloud where the first may differ from the snapshot. */
async function drain({
  from = 'a',
  to = 'b',
  id = 'web',
  surprise = {},
  allowCold = true,
  late = {},
} = {}) {
  const state = cluster([pinnedHost(from), pinnedHost(to)]);
  start(state, pinned(2, 2), { id: 'ours', name: id, cloudId: id, on: from });
  state.put({ ...start(state, pinned(1), { id: 'db', on: from }), state: 'stopped' });
  const goal: Goal = { kind: 'drain', hosts: [from] };
  const plan = await checkedPlan(state, goal, { allowCold, cloudChoosesCells: true });

  const cwd = mkdtempSync(join(tmpdir(), 'headroom-script-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const servers = {
    [id]: { host: from, status: 'ACTIVE', ...surprise },
    db: { host: from },
    ...late,
  };
  writeFileSync(join(cwd, 'cloud.json'), JSON.stringify({ servers, log: [] }));
  writeFileSync(join(cwd, 'openstack'), FAKE_OPENSTACK, { mode: 0o755 });
  writeFileSync(join(cwd, 'plan.sh'), scriptFor(state, goal, plan));
  const env = { PATH: `${cwd}:/usr/bin:/bin` };
  const { status, stdout, stderr } = spawnSync('sh', ['plan.sh'], { cwd, env, encoding: 'utf8' });
  const { log, disabled } = JSON.parse(readFileSync(join(cwd, 'cloud.json'), 'utf8'));
  return { status, stdout, stderr, log, disabled, files: readdirSync(cwd).sort() };
}

describe("a plan's script", () => {
  it.each([
    'plain',
    '$(touch hit)',
    '`touch hit`',
    `it's "x"; touch hit #`,
    "a'!b",
    '* ~ \\n %s $HOME',
    'x>hit',
    '[p]*',
  ])('migrates live and cold, and passes %s on as it is', async (text) => {
    const [from, to] = [`${text}1`, `${text}2`];
    expect(await drain({ from, to, id: text })).toMatchObject({
      status: 0,
      stderr: '',
      stdout: expect.stringContaining(`${from} is empty.`),
      disabled: { host: from, after: 0 },
      files: ['cloud.json', 'openstack', 'plan.sh'],
      log: [
        ['server', 'migrate', '--live-migration', '--host', to, '--wait', text],
        ['server', 'migrate', '--host', to, '--wait', 'db'],
        ['server', 'migration', 'confirm', 'db'],
      ],
    });
  });

  it('sends nothing for a VM that has moved since', async () => {
    const { stderr, ...run } = await drain({ surprise: { host: 'c' } });
    expect(run).toMatchObject({ status: 1, log: [] });
    expect(stderr).toContain('Stopped at step 1: web is on c, not on a.');
  });

  it('stops after a migration that was rolled back without an error', async () => {
    const { status, stderr, log } = await drain({ surprise: { rollsBack: true } });
    expect([status, log.length]).toEqual([1, 1]);
    expect(stderr).toContain('web is on a, not on b.');
  });

  it('fails after moving what it can, if the host does not end empty', async () => {
    const { status, stdout, log } = await drain({ allowCold: false });
    expect([status, log.length]).toEqual([1, 1]);
    expect(stdout).toContain('In the way: db on a.');
  });

  it('does not call a host empty that has gained a server since the snapshot', async () => {
    const { status, stdout, stderr } = await drain({ late: { newcomer: { host: 'a' } } });
    expect([status, stderr]).toEqual([1, 'a is not empty. It still has: newcomer\n']);
    expect(stdout).not.toMatch(/empty afterwards|is empty/i);
  });

  it('is refused for an id that reads as an option', async () => {
    await expect(drain({ id: '--help' })).rejects.toThrow('would read --help as an option');
  });
});
