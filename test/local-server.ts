import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { text } from 'node:stream/consumers';

/**
 * A JSON server on loopback. `answer` is given `{ method, url, headers, text, body }` and gives
 * `{ status, headers, body }`, or `'hang up'`. `requests` keeps all that arrived.
 */
export async function startLocalServer(answer, tls?) {
  const requests = [];
  async function handle(incoming, outgoing) {
    const sent = await text(incoming);
    const isJson = incoming.headers['content-type'] === 'application/json';
    const request = {
      method: incoming.method,
      url: new URL(incoming.url, url),
      headers: incoming.headers,
      text: sent,
      body: isJson ? JSON.parse(sent) : undefined,
    };
    requests.push(request);
    const reply = await answer(request);
    if (reply === 'hang up') return incoming.socket.destroy();
    outgoing.writeHead(reply.status ?? 200, {
      'content-type': 'application/json',
      ...reply.headers,
    });
    outgoing.end(JSON.stringify(reply.body));
  }
  const server = tls ? createTlsServer(tls, handle) : createServer(handle);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`;
  return {
    url,
    requests,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
