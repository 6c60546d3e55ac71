#!/usr/bin/env node
// An example of a receiver for the hand-overs of a maintenance run. For each host it runs a command,
// with the host's name as the last argument, and then calls back. The command must not end before
// the host has rebooted.
//
//   WEBHOOK_SECRET=... node maintenance-receiver.mjs ansible-playbook patch.yml --limit
import { spawn } from 'node:child_process';
import { createHmac, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const { WEBHOOK_SECRET: secret, HOST = '127.0.0.1', PORT = '8090' } = process.env;
const [command, ...args] = process.argv.slice(2);
if (!secret || !command) throw new Error('Set WEBHOOK_SECRET, and give a command.');

const LARGEST_BODY_BYTES = 16_384;
/** A request that someone has copied is of no use to them after this, nor twice before it. */
const FRESH_FOR_MS = 5 * 60_000;
const seenTokens = new Set();

function isSigned(body, signature = '') {
  const expected = Buffer.from(`sha256=${createHmac('sha256', secret).update(body).digest('hex')}`);
  const given = Buffer.from(signature);
  return given.length === expected.length && timingSafeEqual(given, expected);
}

/** Gives the error, if there is one. */
async function runCommand(host) {
  try {
    const [code] = await once(spawn(command, [...args, host], { stdio: 'inherit' }), 'exit');
    return code === 0 ? undefined : `${command} ended with status ${code}.`;
  } catch (error) {
    return error.message;
  }
}

/** Tries for ten minutes, since Headroom may be restarting. */
async function callBack({ url, token }, error) {
  for (let tries = 0; tries < 120; tries++) {
    const reply = await fetch(url, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ error }),
    }).catch(() => null);
    if (reply && reply.status < 500) return `Headroom answered ${reply.status}`;
    await new Promise((resolve) => setTimeout(resolve, 5000));
  }
  return 'Headroom did not answer';
}

async function handle(request, response) {
  if (!(Number(request.headers['content-length']) <= LARGEST_BODY_BYTES))
    return response.writeHead(413).end();
  const body = await buffer(request);
  if (!isSigned(body, request.headers['x-headroom-signature']))
    return response.writeHead(401).end();
  const { event, host, sentAt, callback } = JSON.parse(body.toString());
  const isFresh = Math.abs(Date.now() - Date.parse(sentAt)) < FRESH_FOR_MS;
  if (!isFresh || seenTokens.has(callback.token) || host.startsWith('-'))
    return response.writeHead(409).end();
  seenTokens.add(callback.token);
  response.writeHead(202).end();

  // A simulated cluster has the names of real hosts, which must be left alone.
  const error = event === 'host.hand-over' ? await runCommand(host) : undefined;
  console.log(`${host}: ${error ?? 'done'}. ${await callBack(callback, error)}.`);
}

const server = createServer((request, response) =>
  handle(request, response).catch(() => response.destroy()),
);
server.listen(Number(PORT), HOST, () =>
  console.log(`Listening on http://${HOST}:${server.address().port}`),
);
