import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, expect, it } from 'vitest';
import { capabilities, TWO_CELLS } from '@/test/host-files';
import { OPTIONS, PCI_ALIAS, RESERVED_PAGES } from './nova-conf/options';
import { readFiles } from './read-files';
import { routeFiles } from './route-files';

const SCRIPT = 'scripts/collect-hosts.sh';
const folder = mkdtempSync(join(tmpdir(), 'headroom-collect-'));
afterAll(() => rmSync(folder, { recursive: true }));

function write(name, text) {
  writeFileSync(join(folder, name), text, { mode: 0o755 });
  return join(folder, name);
}

const NOVA_CONF = `[DEFAULT]
transport_url = rabbit://nova:hunter2@mq
  hunter2
# cpu_allocation_ratio = hunter2
cpu_allocation_ratio = 8
  password = hunter2
[compute]
cpu_dedicated_set = 1-3,
  5-7
[placement]
password: hunter2
[filter_scheduler]
enabled_filters=ComputeFilter # hunter2
`;

const DOMAIN = `<domain type='kvm' id='1'>
  <name>instance-1</name>
  <uuid>abc</uuid>
  <metadata>
    <nova:name>hunter2</nova:name>
  </metadata>
  <vcpu placement='static'>1</vcpu>
  <cputune>
    <vcpupin vcpu='0' cpuset='2'/>
  </cputune>
  <devices>
    <graphics type='vnc' passwd='hunter2'/>
  </devices>
</domain>
`;

it('collects files that find their hosts, with no secret, and names a host that fails', async () => {
  const [caps, domain] = [write('caps', capabilities(TWO_CELLS)), write('domain', DOMAIN)];
  const env = {
    ...process.env,
    // Stands in for ssh by running the command here.
    SSH: write('ssh', '#!/bin/sh\n[ "$1" != down ] && sh -c "$2"\n'),
    SUDO: '',
    VIRSH: write(
      'virsh',
      `#!/bin/sh\ncase $1 in list) echo a b;; dumpxml) cat ${domain};; *) cat ${caps};; esac\n`,
    ),
    NOVA_CONF: `${write('nova.conf', NOVA_CONF)} ${folder}/absent/*.conf`,
  };
  const archive = join(folder, 'hosts.tar.gz');
  const run = spawnSync('sh', [SCRIPT, '-s', 'ctl', '-o', archive, 'down', 'ops@cmp-1'], {
    env,
    encoding: 'utf8',
  });
  expect(run).toMatchObject({ status: 1, stderr: expect.stringContaining('are left out: down\n') });

  const bytes = readFileSync(archive);
  expect(gunzipSync(bytes).toString()).not.toContain('hunter2');
  const { readings } = await readFiles([{ name: 'hosts.tar.gz', bytes }]);
  const routes = routeFiles(readings, { hosts: [], aggregates: [] }, '');
  expect([...routes.hosts.keys()]).toEqual(['cmp-1']);
  expect(routes.hosts.get('cmp-1')).toMatchObject([
    { kind: 'topology' },
    { conf: { options: { cpuRatio: 8, dedicatedSet: '1-3,5-7' } } },
  ]);
  expect(routes.scheduler).toMatchObject([
    { conf: { options: { enabledFilters: 'ComputeFilter' } } },
  ]);
  expect(routes.domains.map((each) => each.domain.vcpuPins)).toEqual([{ 0: '2' }, { 0: '2' }]);
});

it('keeps exactly the options that are read', () => {
  const [, kept] = /^OPTIONS='([^']*)'/m.exec(readFileSync(SCRIPT, 'utf8'));
  const read = [...Object.values(OPTIONS), RESERVED_PAGES, PCI_ALIAS].flatMap(
    ({ names, oldName }) => [...new Set([...names, oldName ?? names[0]])],
  );
  expect(kept.trim().split(/\s+/).sort()).toEqual(read.sort());
});
