import { appendFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { isMainThread } from 'node:worker_threads';

/* Loaded into the server and its planners, to tell the benchmark what each whole process has used. */

const folder = process.env.HEADROOM_DATA_DIR ?? '.';
const isPlanner = process.send !== undefined;

if (isMainThread && isPlanner) {
  process.on('exit', () => {
    appendFileSync(join(folder, 'planner-peaks'), `${process.resourceUsage().maxRSS}\n`);
  });
} else if (isMainThread) {
  createServer((socket) => socket.end(JSON.stringify(process.resourceUsage())))
    .listen(join(folder, 'probe'))
    .unref();
}
