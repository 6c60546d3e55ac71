import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

const { KVM_LAB_PORT = '18200', KVM_LAB_IMAGE_DIR = '/var/cache/kvm-lab' } = process.env;
const LAB = join(import.meta.dirname, 'kvm/lab');
export const IMAGES = '/var/lib/libvirt/images';
export const LAB_HOSTS = (process.env.KVM_LAB_HOSTS ?? 'kvm-01 kvm-02 kvm-03').split(' ');

export async function lab(...args) {
  return (await promisify(execFile)(LAB, args)).stdout.trim();
}

/** Through OpenSSH, so that what a test sees owes nothing to the driver. */
export const on = (host, script) => lab('ssh', host, script);

/** A connection's form for the lab, with no host key confirmed. */
export function labForm() {
  const port = (host) => Number(KVM_LAB_PORT) + Number(host.slice(-2));
  return {
    platform: 'libvirt',
    hosts: LAB_HOSTS.map((host) => `${host} 127.0.0.1:${port(host)}`).join('\n'),
    username: 'root',
    privateKey: readFileSync(join(KVM_LAB_IMAGE_DIR, 'id_ed25519'), 'utf8'),
    // The guests have no operating system that could shut down.
    forceStopSeconds: 0,
    syncMinutes: 1440,
  };
}

export async function confirmedLabForm() {
  const { stdout } = await promisify(execFile)('ssh-keygen', [
    '-lf',
    join(KVM_LAB_IMAGE_DIR, 'host_key.pub'),
  ]);
  const hostKeys = LAB_HOSTS.map((host) => `${host} ${stdout.split(' ')[1]}`).join('\n');
  return { ...labForm(), hostKeys };
}

/** Defines a guest as an operator would, and gives its UUID. `more` is XML for the domain. */
export async function define(
  host,
  name,
  { image = 'idle', vcpu = '<vcpu>1</vcpu>', more = '', disk = '' } = {},
) {
  const uuid = randomUUID();
  const xml = `<domain type='qemu'>
    <name>${name}</name><uuid>${uuid}</uuid><memory unit='MiB'>32</memory>${vcpu}${more}
    <os><type arch='x86_64' machine='pc'>hvm</type></os><features><acpi/></features>
    <devices>
      <disk type='file' device='disk'>
        <source file='${IMAGES}/${image}.img'/><target dev='vda' bus='virtio'/><readonly/>
      </disk>${disk}
      <controller type='usb' model='none'/><memballoon model='none'/>
    </devices>
  </domain>`;
  await on(
    host,
    `echo ${Buffer.from(xml).toString('base64')} | base64 -d | virsh -q define /dev/stdin`,
  );
  return uuid;
}

export const inPartition = (priority) =>
  `<resource><partition>/${priority}_prio_machine</partition></resource>`;

/** The folder under /proc of a guest's vCPU thread, as a shell finds it. */
function threadOf(uuid, vcpu) {
  const pid = `$(pgrep -f '[-]uuid ${uuid}')`;
  return `$(dirname $(grep -lx 'CPU ${vcpu}/TCG' /proc/${pid}/task/*/comm))`;
}

export function allowedCpus(host, uuid, vcpu = 0) {
  return on(host, `awk '/Cpus_allowed_list/ {print $2}' ${threadOf(uuid, vcpu)}/status`);
}

/** The percentage of one CPU that each guest's first vCPU gets over some seconds. */
export async function cpuPercents(host, uuids, seconds = 10) {
  const sample = `cut -d' ' -f1 /proc/uptime ${uuids.map((_, at) => `$t${at}/schedstat`).join(' ')}`;
  const threads = uuids.map((uuid, at) => `t${at}=${threadOf(uuid, 0)}`).join('; ');
  const numbers = (await on(host, `${threads}; ${sample}; sleep ${seconds}; ${sample}`))
    .split('\n')
    .map(Number);
  const [elapsed, ...ranNs] = numbers
    .slice(uuids.length + 1)
    .map((value, at) => value - numbers[at]);
  return ranNs.map((ns) => ns / 1e7 / elapsed);
}

export function clearLab() {
  const script = `for id in $(virsh -q list --all --uuid); do virsh -q "destroy $id; undefine $id"; done >/dev/null 2>&1
    rm -f ${IMAGES}/test-*; ip link set eth1 up`;
  return Promise.all(LAB_HOSTS.map((host) => on(host, script)));
}
