import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Has a server listen on loopback, and gives its host and port. */
export async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${server.address().port}`;
}

/** A real Prometheus from PATH. */
export async function startPrometheus(config, webConfig = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'headroom-prometheus-'));
  function write(name, content) {
    writeFileSync(join(folder, name), JSON.stringify(content));
    return join(folder, name);
  }
  const placeholder = createServer();
  const address = await listen(placeholder);
  await once(placeholder.close(), 'close');
  const flags = [
    `--config.file=${write('prometheus.yml', config)}`,
    `--web.config.file=${write('web.yml', webConfig)}`,
    `--web.listen-address=${address}`,
    `--storage.tsdb.path=${join(folder, 'data')}`,
  ];
  const prometheus = spawn('prometheus', flags, { stdio: 'ignore' });
  await once(prometheus, 'spawn');
  return {
    url: `http://${address}`,
    async close() {
      if (prometheus.kill()) await once(prometheus, 'exit');
      rmSync(folder, { recursive: true });
    },
  };
}
