import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { conflict } from '@/lib/model/errors';
import type { Settings } from '@/lib/platform/settings';

export interface WebServer {
  /** Until this is called, every request is answered with 503. */
  handleWith(listener: RequestListener): void;
  close(): Promise<void>;
}

/** A page elsewhere can point its own name at 127.0.0.1, and must not reach the demo that way. */
const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

export async function listen({ host, port, demo }: Settings): Promise<WebServer> {
  let ready: RequestListener | undefined;
  const server = createServer((request, response) => {
    const plain = { 'content-type': 'text/plain' };
    if (demo && !LOOPBACK_HOST.test(request.headers.host ?? '')) {
      response.writeHead(403, plain).end('The demo answers only to localhost.\n');
    } else if (ready) {
      ready(request, response);
    } else {
      response.writeHead(503, { ...plain, refresh: '2' }).end('Headroom is starting.\n');
    }
  });

  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw conflict(
      code === 'EADDRINUSE' ? `Port ${port} is in use. Set PORT to another.` : message,
    );
  }

  return {
    handleWith(listener) {
      ready = listener;
    },
    async close() {
      const closed = once(server.close(), 'close');
      const cutOff = setTimeout(() => server.closeAllConnections(), 2000);
      await closed;
      clearTimeout(cutOff);
    },
  };
}
