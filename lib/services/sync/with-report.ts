import type { VmReport } from '@/lib/drivers/driver';
import { requirementsOf } from '@/lib/model/requirements';
import type { CellPlacement, Placement, Vm } from '@/lib/model/vm';

/** A VM as the cloud reports it, keeping what files have told of its place and the cloud does not. */
export function withReport(vm: Vm, report: VmReport): Vm {
  const { cloudState: _former, ...rest } = vm;
  const placement = report.placement && mergePlacement(vm, report.placement);
  return {
    ...rest,
    state: placement ? report.state : 'stopped',
    placement,
    ...(report.cloudId !== undefined && { cloudId: report.cloudId }),
    ...(report.domain && { domain: report.domain }),
    ...(report.cloudState !== undefined && { cloudState: report.cloudState }),
  };
}

function mergePlacement(vm: Vm, reported: Placement): Placement {
  const earlier = vm.placement?.host === reported.host ? vm.placement : undefined;
  const known = earlier?.cells ?? [];
  const devices = reported.devices ?? earlier?.devices;
  const cells =
    reported.cells.length === 0
      ? known
      : reported.cells.map((cell, index) => mergeCell(known[index], cell));
  // An image can give a guest nodes that its flavor does not, and we cannot account for those.
  return {
    host: reported.host,
    cells: cells.slice(0, requirementsOf(vm).cells.length),
    ...(devices && { devices }),
  };
}

/** Nova does not tell an emulator thread's CPU, but that stays put for as long as the pins do. */
function mergeCell(stored: CellPlacement | undefined, reported: CellPlacement): CellPlacement {
  const isSame = stored?.cell === reported.cell && stored.pins.join() === reported.pins.join();
  return isSame && reported.emulatorCpu === undefined ? { ...stored, ...reported } : reported;
}
