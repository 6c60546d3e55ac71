import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { groupBy } from '@/lib/model/collections';

/*
 * A tape is gzipped JSON with a line for each exchange: `at` in epoch milliseconds, the `request`, and the
 * `status`, `id` and `body` of the reply. `bodyOf` names an earlier line with the same body.
 */

/** Stands for the cloud's origins. It is nobody's address, so a link to it cannot be followed. */
export const CLOUD = 'http://cloud.invalid';

const SECRETS = ['password', 'secret'];

function pathOf(name) {
  return join(import.meta.dirname, `${name}.jsonl.gz`);
}

/** All that tells one request from another, but for times and secrets. */
export function describeRequest({ method, url, headers, body }) {
  const target = url.pathname + url.search.replace(/(changes-since=)[^&]+/, '$1TIME');
  const sent = JSON.stringify(body, (key, value) =>
    SECRETS.includes(key) && typeof value === 'string' ? undefined : value,
  );
  return [method, target, headers['openstack-api-version'], sent].filter(Boolean).join(' ');
}

/** The exchanges of each request, in order. */
export function readTape(name) {
  const lines = gunzipSync(readFileSync(pathOf(name)))
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const exchanges = lines.map((line) => ({ ...line, body: lines[line.bodyOf]?.body ?? line.body }));
  return groupBy(exchanges, ({ request }) => request);
}

export function writeTape(name, exchanges) {
  const lineOfBody = new Map();
  const lines = withoutRepeats(exchanges).map(({ body, ...rest }, index) => {
    const text = JSON.stringify(body);
    if (text && lineOfBody.has(text)) return { ...rest, bodyOf: lineOfBody.get(text) };
    lineOfBody.set(text, index);
    return { ...rest, body };
  });
  writeFileSync(pathOf(name), gzipSync(lines.map((line) => `${JSON.stringify(line)}\n`).join('')));
}

/** The last reply to a request is given for ever, so copies of it at the end add nothing. */
function withoutRepeats(exchanges) {
  const replyOf = ({ status, id, body }) => JSON.stringify([status, id, body]);
  const kept = new Set();
  for (const same of groupBy(exchanges, ({ request }) => request).values()) {
    const last = replyOf(same.at(-1));
    const count = same.findLastIndex((exchange) => replyOf(exchange) !== last) + 2;
    for (const exchange of same.slice(0, count)) kept.add(exchange);
  }
  return exchanges.filter((exchange) => kept.has(exchange));
}
