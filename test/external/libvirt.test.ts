import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { writeDomainXml } from '@/lib/formats/domain-xml';
import { domainOf } from '@/lib/scheduler/domain';
import { cluster, flavor, host, pinned, policy, start } from '@/test/builders';

const folder = mkdtempSync(join(tmpdir(), 'headroom-libvirt-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** Schedules a VM, has both of libvirt's checks accept its XML, and gives what libvirt read. */
function throughLibvirt(vmFlavor, options) {
  const state = cluster(
    [
      host('a', {
        nodes: 2,
        sharedSet: '0-1,8-9',
        dedicatedSet: '2-7,10-15',
        priorityMix: true,
        ramRatio: 2,
        hugePages: [{ sizeKiB: 1024 ** 2, total: 8 }],
      }),
    ],
    // Where Nova runs, shares are not scaled, and those of the limits would be refused.
    { policy: policy([], { filters: [] }), settings: { platform: 'ovirt' } },
  );
  const vm = start(state, vmFlavor, { name: 'guest', ...options });
  const path = join(folder, 'domain.xml');
  writeFileSync(path, writeDomainXml(domainOf(state, vm, vm.placement)));
  const run = (program, ...args) =>
    execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' });
  run('virt-xml-validate', path, 'domain');
  run('virsh', '-c', 'test:///default', 'define', path);
  return run('virsh', '-c', 'test:///default', `define ${path}; dumpxml '${vm.name}'`);
}

const LIMITS = {
  'quota:cpu_shares': '32768',
  'quota:disk_read_iops_sec': '500',
  'quota:disk_total_bytes_sec': '1000000',
};
const MIXED = {
  'hw:cpu_policy': 'mixed',
  'hw:cpu_dedicated_mask': '1,3',
  'hw:numa_nodes': '2',
  'hw:emulator_threads_policy': 'share',
};

test.each([
  [
    'high priority',
    pinned(2),
    { priority: 'high' },
    [
      '<partition>/high_prio_machine<',
      "<vcpupin vcpu='1' cpuset='3'/>",
      "<emulatorpin cpuset='2-3'/>",
    ],
  ],
  [
    'low priority',
    flavor(2),
    { priority: 'low' },
    ['<partition>/low_prio_machine<', "cpuset='0-15'>2</vcpu>"],
  ],
  [
    'limits',
    flavor(2, 4, LIMITS),
    {},
    [
      '<shares>8192<',
      '<read_iops_sec>500<',
      '<total_bytes_sec>1000000<',
      "<soft_limit unit='KiB'>2097152<",
    ],
  ],
  [
    'huge pages',
    pinned(2, 2, { 'hw:mem_page_size': 'large', 'hw:emulator_threads_policy': 'isolate' }),
    {},
    ["<page size='1048576'", "<emulatorpin cpuset='4'/>"],
  ],
  [
    'two mixed nodes',
    flavor(4, 2, MIXED),
    {},
    [
      "<vcpupin vcpu='2' cpuset='8-9'/>",
      "<memnode cellid='1' mode='strict' nodeset='1'/>",
      "<emulatorpin cpuset='0-1,8-9'/>",
    ],
  ],
  ['a name with markup', flavor(1), { name: 'a<b>&"' }, ['<name>a&lt;b&gt;&amp;&quot;</name>']],
])('libvirt accepts and keeps: %s', (_label, vmFlavor, options, fragments) => {
  const xml = throughLibvirt(vmFlavor, options);
  for (const fragment of fragments) expect(xml).toContain(fragment);
});
