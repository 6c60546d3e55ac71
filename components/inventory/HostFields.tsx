import { HOST_STATUSES, type Host } from '@/lib/model/host';
import { hasKnownLayout } from '@/lib/model/partly-known';
import {
  Checkbox,
  FieldGroup,
  FieldRow,
  NumberField,
  SelectField,
  TextArea,
  TextField,
} from '../ui/fields';
import { LayoutFields } from './LayoutFields';
import { formatPairs } from './pairs';

export function HostFields({ host }: { host?: Host }) {
  // The CPU numbers of a host with no known layout are stand-ins.
  const sets = host && hasKnownLayout(host) ? host : undefined;
  return (
    <>
      <SelectField
        name="status"
        label="Status"
        options={HOST_STATUSES}
        defaultValue={host?.status}
      />
      <LayoutFields cells={host?.cells} />
      <FieldGroup title="CPU sets">
        <FieldRow>
          <TextField
            name="dedicatedSet"
            label="cpu_dedicated_set"
            placeholder="4-15,20-31"
            defaultValue={sets?.dedicatedSet}
          />
          <TextField
            name="sharedSet"
            label="cpu_shared_set"
            placeholder="0-3,16-19"
            defaultValue={sets?.sharedSet}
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
          <NumberField
            name="swapMiB"
            label="Swap (MiB)"
            defaultValue={host?.swapMiB}
            hint="Empty is unknown."
          />
          <NumberField
            name="idleWatts"
            label="Idle power (W)"
            defaultValue={host?.idleWatts}
            hint="Empty takes the cluster's figure."
          />
          <SelectField
            name="cgroupVersion"
            label="cgroup version"
            options={[{ value: '', label: 'Unknown' }, '2', '1']}
            defaultValue={host?.cgroupVersion ?? ''}
          />
        </FieldRow>
      </FieldGroup>
    </>
  );
}
