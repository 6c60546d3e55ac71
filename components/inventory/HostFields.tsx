import { HOST_STATUSES, type Host } from '@/lib/model/host';
import {
  Checkbox,
  FieldGroup,
  FieldRow,
  NumberField,
  SelectField,
  TextArea,
  TextField,
} from '../ui/fields';
import { formatPairs } from './pairs';

export function HostFields({ host }: { host?: Host }) {
  return (
    <>
      <SelectField
        name="status"
        label="Status"
        options={HOST_STATUSES}
        defaultValue={host?.status}
      />
      <LayoutFields host={host} />
      <FieldGroup title="CPU sets">
        <FieldRow>
          <TextField
            name="dedicatedSet"
            label="cpu_dedicated_set"
            placeholder="4-15,20-31"
            defaultValue={host?.dedicatedSet}
          />
          <TextField
            name="sharedSet"
            label="cpu_shared_set"
            placeholder="0-3,16-19"
            defaultValue={host?.sharedSet}
            hint="With neither set, every CPU is shared."
          />
        </FieldRow>
        <Checkbox
          name="priorityMix"
          label="cpu_priority_mix_enable"
          defaultChecked={host?.priorityMix}
          hint="Low-priority VMs may borrow idle dedicated CPUs."
        />
      </FieldGroup>
      <FieldGroup title="Capacity = (total − reserved) × ratio">
        <FieldRow>
          <NumberField name="cpuRatio" label="CPU ratio" defaultValue={host?.cpuRatio ?? 4} />
          <NumberField name="ramRatio" label="RAM ratio" defaultValue={host?.ramRatio ?? 1} />
          <NumberField name="diskRatio" label="Disk ratio" defaultValue={host?.diskRatio ?? 1} />
          <NumberField
            name="reservedCpus"
            label="Reserved CPUs"
            defaultValue={host?.reservedCpus ?? 0}
          />
          <NumberField
            name="reservedMemoryMiB"
            label="Reserved memory (MiB)"
            defaultValue={host?.reservedMemoryMiB ?? 512}
          />
          <NumberField
            name="reservedDiskGiB"
            label="Reserved disk (GiB)"
            defaultValue={host?.reservedDiskGiB ?? 0}
          />
        </FieldRow>
        <NumberField
          name="diskGiB"
          label="Disk (GiB)"
          defaultValue={host?.diskGiB}
          hint="Leave empty for shared storage: disk then limits nothing."
        />
      </FieldGroup>
      <FieldGroup title="More">
        <FieldRow>
          <TextArea
            name="traits"
            label="Traits"
            rows={2}
            placeholder="CUSTOM_DPDK"
            defaultValue={host?.traits.join('\n')}
            hint="One a line."
          />
          <TextArea
            name="resources"
            label="Counted resources"
            rows={2}
            placeholder="VGPU=4"
            defaultValue={formatPairs(host?.resources ?? {})}
            hint="One NAME=count a line."
          />
        </FieldRow>
        <FieldRow>
          <NumberField
            name="unitsPerCore"
            label="Entitlement units per CPU"
            defaultValue={host?.unitsPerCore ?? 1}
          />
          <SelectField
            name="cgroupVersion"
            label="cgroup version"
            options={['2', '1']}
            defaultValue={host?.cgroupVersion}
          />
        </FieldRow>
      </FieldGroup>
    </>
  );
}

function LayoutFields({ host }: { host?: Host }) {
  const [cell] = host?.cells ?? [];
  const pagesOf = (sizeKiB: number) =>
    cell?.pages.find((pool) => pool.sizeKiB === sizeKiB)?.total ?? 0;
  return (
    <FieldGroup title="Layout">
      {host && (
        <Checkbox
          name="replaceLayout"
          label="Replace the layout with the one below"
          hint="CPUs are numbered anew: every core's first thread, then the second. For any other numbering, import the host's files."
        />
      )}
      <FieldRow>
        <NumberField name="cellCount" label="NUMA nodes" defaultValue={host?.cells.length ?? 2} />
        <NumberField
          name="coresPerCell"
          label="Cores per node"
          defaultValue={cell?.cores.length ?? 8}
        />
        <NumberField
          name="threadsPerCore"
          label="Threads per core"
          defaultValue={cell?.cores[0]?.length ?? 2}
        />
        <NumberField
          name="memoryMiBPerCell"
          label="Memory per node (MiB)"
          defaultValue={cell?.memoryMiB ?? 65_536}
        />
        <NumberField name="pages2MiB" label="2 MiB pages per node" defaultValue={pagesOf(2048)} />
        <NumberField
          name="pages1GiB"
          label="1 GiB pages per node"
          defaultValue={pagesOf(1024 ** 2)}
        />
      </FieldRow>
    </FieldGroup>
  );
}
