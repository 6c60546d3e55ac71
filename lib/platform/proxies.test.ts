import { expect, test } from 'vitest';
import { TrustedProxies, trustedProxiesSchema } from './proxies';

const proxies = new TrustedProxies(trustedProxiesSchema.parse('127.0.0.1, 10.0.0.0/8,fd00::/8'));

test.each([
  ['a direct client cannot name another', '192.0.2.1', '198.51.100.1', '192.0.2.1'],
  ['a proxy names its client', '127.0.0.1', '192.0.2.1', '192.0.2.1'],
  ['what the client wrote is ignored', '127.0.0.1', '198.51.100.1, 192.0.2.1', '192.0.2.1'],
  ['proxies may be chained', '::ffff:127.0.0.1', '2001:db8::1, fd00::2, 10.1.2.3', '2001:db8::1'],
  ['what is no address is ignored', '10.0.0.1', 'unknown', '10.0.0.1'],
  ['IPv4 on an IPv6 socket is IPv4', '::ffff:192.0.2.1', undefined, '192.0.2.1'],
])('%s', (_name, peer, forwardedFor, client) => {
  expect(proxies.clientBehind(peer, forwardedFor)).toBe(client);
});

test.each(['proxy.example', '10.0.0.0/33', '10.0.0.1,'])('%s is refused', (text) => {
  expect(trustedProxiesSchema.safeParse(text).success).toBe(false);
});
