import { generateKeyPairSync, sign } from 'node:crypto';

/* X.509 certificates made on the spot, so that no key is kept and no program is needed. */

/** A DER element, of less than 64 KiB. */
function element(tag, ...parts) {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = content;
  const longForm = length < 256 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...(length < 128 ? [length] : longForm)]), content]);
}

const sequence = (...parts) => element(0x30, ...parts);
const objectId = (...bytes) => element(0x06, bytes);
const integer = (value) => element(0x02, [value]);
const time = (text) => element(0x18, text);
const commonName = (name) =>
  sequence(element(0x31, sequence(objectId(85, 4, 3), element(0x0c, name))));
const extension = (id, value) => sequence(objectId(85, 29, id), element(0x04, value));

const ECDSA_WITH_SHA256 = sequence(objectId(42, 134, 72, 206, 61, 4, 3, 2));
const IS_AUTHORITY = extension(19, sequence(element(0x01, [0xff])));
const forAddress = (ip) => extension(17, sequence(element(0x87, ip.split('.').map(Number))));

function party(name) {
  return { name, ...generateKeyPairSync('ec', { namedCurve: 'P-256' }) };
}

function certify(subject, issuer, purpose, expires = '29990101000000Z') {
  const signed = sequence(
    element(0xa0, integer(2)),
    integer(1),
    ECDSA_WITH_SHA256,
    commonName(issuer.name),
    sequence(time('20000101000000Z'), time(expires)),
    commonName(subject.name),
    subject.publicKey.export({ type: 'spki', format: 'der' }),
    element(0xa3, sequence(purpose)),
  );
  const der = sequence(
    signed,
    ECDSA_WITH_SHA256,
    element(0x03, [0], sign('sha256', signed, issuer.privateKey)),
  );
  const lines = der
    .toString('base64')
    .match(/.{1,64}/g)
    .join('\n');
  return `-----BEGIN CERTIFICATE-----\n${lines}\n-----END CERTIFICATE-----\n`;
}

/** `issue` gives the `key` and `cert` of a server at an IPv4 address. */
export function privateAuthority(name = 'Test authority') {
  const authority = party(name);
  return {
    pem: certify(authority, authority, IS_AUTHORITY),
    issue(ip, expires?) {
      const server = party('server');
      const key = server.privateKey.export({ type: 'pkcs8', format: 'pem' });
      return { key, cert: certify(server, authority, forAddress(ip), expires) };
    },
  };
}
