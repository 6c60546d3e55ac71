import { createServer } from 'node:net';
import { join } from 'node:path';
import { isMainThread } from 'node:worker_threads';

/* Loaded into the server, to tell the benchmark what the whole process has used. */

if (isMainThread) {
  createServer((socket) => socket.end(JSON.stringify(process.resourceUsage())))
    .listen(join(process.env.HEADROOM_DATA_DIR ?? '.', 'probe'))
    .unref();
}
