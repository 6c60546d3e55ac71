import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { host } from '@/test/builders';
import { removalScript } from './commands';

const CLIENT = `openstack() {
  case $* in
    *list*sick*) echo disabled ;;
    *list*) echo enabled ;;
    *) echo "$*" ;;
  esac
}`;

test('removing providers enables no host that was disabled when its turn came', () => {
  const provider = { id: '00000000-0000-4000-8000-000000000001' };
  const script = removalScript(['well', 'sick'].map((name) => ({ ...host(name), provider })));
  const sent = execFileSync('bash', ['-c', `${CLIENT}\n${script}`], {
    input: '\n\n',
    encoding: 'utf8',
  });
  expect(sent.trim().split('\n')).toEqual([
    expect.stringMatching(/--disable .* well /),
    expect.stringContaining('provider delete'),
    'compute service set --enable -- well nova-compute',
    expect.stringContaining('provider delete'),
  ]);
});
