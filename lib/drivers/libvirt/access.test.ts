import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { enteredSchema } from '@/lib/model/connection';
import { accessFrom, factsOf } from '../access';

const { privateKey } = generateKeyPairSync('ec', {
  namedCurve: 'P-256',
  publicKeyEncoding: { type: 'spki', format: 'pem' },
  privateKeyEncoding: { type: 'sec1', format: 'pem' },
});

function access(fields, stored?) {
  return accessFrom(
    enteredSchema.parse({ platform: 'libvirt', username: 'root', privateKey, ...fields }),
    stored,
  );
}

test('hosts are shown as they were entered, and the key is not', () => {
  const hosts = ['a', 'b 192.0.2.2:2222', 'c [2001:db8::3] 192.0.2.3'];
  const facts = factsOf(access({ hosts: ` ${hosts.join('\r\n\r\n')}\n` }));
  expect(facts.hosts).toBe(hosts.join('\n'));
  expect(JSON.stringify(facts)).not.toContain('PRIVATE');
});

test('an edit keeps the key and the pinned host keys, also at a new address', () => {
  const stored = access({ hosts: 'a', hostKeys: 'a SHA256:one' });
  const edited = access({ hosts: 'a 192.0.2.1\nb', privateKey: undefined }, stored);
  expect([edited.privateKey, ...edited.hosts.map(({ hostKey }) => hostKey)]).toEqual([
    privateKey,
    'SHA256:one',
    null,
  ]);
});

test.each([
  [{ hosts: '' }, 'at least one host'],
  [{ hosts: 'a\na' }, 'a is listed twice'],
  [{ hosts: 'kvm-01 kvm-02 kvm-03' }, 'kvm-01 and kvm-02 look like two hosts'],
  [{ hosts: 'a x\nb x' }, 'x is listed twice'],
  [{ hosts: 'a b c/system?command=x' }, 'is not a host'],
  [{ hosts: '-oProxyCommand' }, 'is not a host'],
  [{ hosts: 'a', username: '-x' }, 'name of an account'],
  [{ hosts: 'a', privateKey: 'ssh-ed25519' }, 'cannot be read'],
  [{ hosts: 'a', sharedStorage: 'nfs' }, 'from its first slash'],
])('%j is refused', (fields, message) => {
  expect(() => access(fields)).toThrow(message);
});
