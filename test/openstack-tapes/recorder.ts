import { request as send } from 'undici';
import { CLOUD, describeRequest } from './tape';

const PASSED_HEADERS = ['accept', 'content-type', 'x-auth-token', 'openstack-api-version'];

/** Left off a tape: secrets, paths of the machine, and bulk that the driver does not read. */
const DROPPED = new RegExp(
  `^(${[
    'adminPass|secret|audit_ids|traceback',
    'links|hostId|accessIPv[46]|config_drive|key_name|trusted_image_certificates|uptime',
    'OS-(DCF|SRV-USG):.*|OS-EXT-IPS-MAC:.*',
    'OS-EXT-SRV-ATTR:(?!host$).*',
  ].join('|')})$`,
);

function trimmed(text) {
  return JSON.parse(text, (key, value) => {
    if (key === 'fault') return { ...value, details: undefined };
    return DROPPED.test(key) ? undefined : value;
  });
}

/** Passes each request on to a real cloud, whose services it shows under `/identity` and so on. */
export function recorder(keystoneUrl) {
  const origins = new Map([['identity', new URL(keystoneUrl).origin]]);
  const exchanges = [];

  async function forward(request) {
    const [, service, path] = /^\/([^/]+)(.*)$/.exec(request.url.pathname);
    const response = await send(origins.get(service) + path + request.url.search, {
      method: request.method,
      headers: Object.fromEntries(PASSED_HEADERS.map((name) => [name, request.headers[name]])),
      body: request.text || undefined,
    });
    let text = await response.body.text();
    const isJson = text !== '' && /json/.test(response.headers['content-type']);
    for (const { type, endpoints } of (isJson && JSON.parse(text).token?.catalog) || []) {
      origins.set(type, new URL(endpoints[0].url).origin);
    }
    for (const [type, origin] of origins) text = text.replaceAll(origin, `${CLOUD}/${type}`);

    const exchange = {
      at: Date.now(),
      request: describeRequest(request),
      status: response.statusCode,
      id: request.method === 'GET' ? undefined : response.headers['x-openstack-request-id'],
      body: isJson ? trimmed(text) : undefined,
    };
    exchanges.push(exchange);
    return { ...exchange, token: response.headers['x-subject-token'] };
  }

  return { forward, exchanges };
}
