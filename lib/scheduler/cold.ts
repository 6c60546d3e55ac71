import { ENCRYPTED_MEMORY, PERSISTENT_MEMORY, TPM_VERSION } from '@/lib/model/placement-specs';
import { type Requirements, requirementsOf } from '@/lib/model/requirements';
import { readFlag } from '@/lib/model/spec-reader';
import type { Vm } from '@/lib/model/vm';
import { pciDemandOf } from './devices/pci';
import type { ClusterState } from './state/cluster-state';

/* What Nova does not move live (`nova/compute/api.py` and `conductor/tasks/live_migrate.py`). */

/** Completes "The VM …". */
export const COLD_CAUSES = {
  stopped: 'is stopped',
  passthrough: 'has a passthrough device',
  vtpm: 'has a virtual TPM',
  'encrypted-memory': 'has encrypted memory',
  'persistent-memory': 'has persistent memory',
  'refused-live': 'was refused a live migration by the cloud',
  'not-live': 'is not to move live',
};
export type ColdCause = keyof typeof COLD_CAUSES;

const LIVE_VGPUS_SINCE = { nova: 29, qemu: 8_001_000 };
const LIVE_PCI_SINCE = 31;
const LIVE_TPM_SINCE = 33;

/** Why a VM moves cold, or null if it moves live. */
export function whyCold(state: ClusterState, vm: Vm): ColdCause | null {
  if (vm.state === 'stopped') return 'stopped';
  const source = vm.placement ? state.findHost(vm.placement.host)?.spec : undefined;
  const cause = causeIn(state, requirementsOf(vm), source?.hypervisorVersion);
  if (cause) return cause;
  const wasRefused = source?.refusedMoves?.some(
    ({ vmId, scope, cold }) => vmId === vm.id && scope === 'vm' && !cold,
  );
  if (wasRefused) return 'refused-live';
  return vm.movesCold ? 'not-live' : null;
}

function causeIn(
  { settings }: ClusterState,
  shape: Requirements,
  qemu = LIVE_VGPUS_SINCE.qemu,
): ColdCause | null {
  const { flavor } = shape;
  const { extraSpecs } = flavor;
  const { novaRelease } = settings;
  if (extraSpecs[TPM_VERSION]) {
    const isSecretOnHost = extraSpecs['hw:tpm_secret_security'] === 'host';
    if (novaRelease < LIVE_TPM_SINCE || !isSecretOnHost) return 'vtpm';
  }
  if (extraSpecs[PERSISTENT_MEMORY]) return 'persistent-memory';
  if (shape.resources.size > 0) {
    if (readFlag(flavor, ENCRYPTED_MEMORY)) return 'encrypted-memory';
    const movesVgpus = novaRelease >= LIVE_VGPUS_SINCE.nova && qemu >= LIVE_VGPUS_SINCE.qemu;
    if (shape.resources.has('VGPU') && !movesVgpus) return 'passthrough';
  }
  if (shape.pciAliases.length === 0) return null;
  // The device of a port is unplugged for the move, which the device of an alias cannot be.
  const { requests, unknownAliases } = pciDemandOf(shape, settings);
  const specs = requests.flatMap((request) => (request.alias ? request.specs : []));
  const areMigratable = specs.every((spec) => spec.live_migratable === 'true');
  return novaRelease >= LIVE_PCI_SINCE && unknownAliases.length === 0 && areMigratable
    ? null
    : 'passthrough';
}
