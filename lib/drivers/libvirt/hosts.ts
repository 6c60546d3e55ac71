import { completeCells } from '@/lib/formats/host/complete-cells';
import { parseXml } from '@/lib/formats/text/xml';
import { readCapabilities } from '@/lib/formats/topology/capabilities';
import { type UsageSample, usageSampleSchema } from '@/lib/model/cluster';
import { stated } from '@/lib/model/collections';
import { type Host, hostSchema } from '@/lib/model/host';
import { fieldOf } from './shell';
import type { SshHost } from './ssh';
import { ask } from './virsh';

const LOW_SLICE = 'low_prio_machine.slice';
const IS_CGROUP_V2 = '[ -f /sys/fs/cgroup/cgroup.controllers ]';

/**
 * systemd keeps the setting over a reboot. The weight `idle` needs systemd 252 and Linux 5.15, and
 * without those the least weight has to do.
 */
export const WEAKEN_LOW_PARTITION = [
  'weigh() { if [ "$(id -u)" = 0 ]; then systemctl "$@"; else sudo -n systemctl "$@"; fi; }',
  `if ${IS_CGROUP_V2}; then`,
  `  weigh set-property ${LOW_SLICE} CPUWeight=idle || weigh set-property ${LOW_SLICE} CPUWeight=1`,
  `else weigh set-property ${LOW_SLICE} CPUShares=2; fi`,
];

const KERNEL_FACTS = [
  'cat /proc/meminfo',
  `if ${IS_CGROUP_V2}; then echo cgroup: 2; else echo cgroup: 1; fi`,
  `cat /sys/fs/cgroup/${LOW_SLICE}/cpu.idle /sys/fs/cgroup/${LOW_SLICE}/cpu.weight 2>/dev/null | grep -qx 1 && echo low: yields`,
  `grep -qsx 2 /sys/fs/cgroup/cpu/${LOW_SLICE}/cpu.shares && echo low: yields`,
  'true',
];

export interface HostReading {
  /** With no CPU sets. */
  host: Host;
  usage: UsageSample | undefined;
  defaultPageKiB: number;
}

export async function readHost(ssh: SshHost): Promise<HostReading> {
  const [[capabilities = '', version = '', load = ''], kernel] = await Promise.all([
    ask(ssh, ['capabilities', 'version', 'nodecpustats --percent']),
    ssh.run(KERNEL_FACTS),
  ]);
  const { cells, cpu } = readCapabilities(parseXml(capabilities));
  const kib = (label: string) => Number.parseInt(fieldOf(kernel, label) ?? '0', 10);
  const [, major, minor, patch] =
    /Running hypervisor: QEMU (\d+)\.(\d+)\.(\d+)/.exec(version) ?? [];
  const host = hostSchema.parse({
    name: ssh.name,
    ...stated(completeCells(cells, { existing: null, memoryMiB: null }, [])),
    ...stated({
      cpu,
      hypervisorVersion: major && 1e6 * Number(major) + 1e3 * Number(minor) + Number(patch),
    }),
    cgroupVersion: Number(fieldOf(kernel, 'cgroup')),
    swapMiB: Math.floor(kib('SwapTotal') / 1024),
    lowPriorityYields: fieldOf(kernel, 'low') === 'yields',
  });
  const usage = usageSampleSchema.safeParse({
    host: ssh.name,
    at: new Date().toISOString(),
    cpuPercent: Math.min(100, Number.parseFloat(fieldOf(load, 'usage') ?? '')),
    memoryUsedMiB: Math.round((kib('MemTotal') - kib('MemAvailable')) / 1024),
  }).data;
  return { host, usage, defaultPageKiB: kib('Hugepagesize') };
}
