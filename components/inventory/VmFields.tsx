import { formatHostNames } from '@/lib/formats/host-names';
import type { ClusterView } from '@/lib/model/cluster-view';
import { nameOf } from '@/lib/model/collections';
import { HOST_AFFINITY_RULES, PRIORITIES, type Vm, type VmOptions } from '@/lib/model/vm';
import { Checkbox, FieldRow, SelectField, TextField } from '../ui/fields';

type Props = { view: ClusterView; vm: Partial<VmOptions & Pick<Vm, 'disks'>> };

const orNone = (label: string, values: Iterable<string>) => [{ value: '', label }, ...values];

/** The choices that decide where a VM may go. */
export function PlacementFields({ view, vm }: Props) {
  const zones = new Set([...view.zones, ...(vm.zone ? [vm.zone] : [])]);
  return (
    <>
      <SelectField
        name="project"
        label="Project"
        options={view.projects.map(nameOf)}
        defaultValue={vm.project}
      />
      <SelectField
        name="priority"
        label="Priority"
        options={orNone("The flavor's", PRIORITIES)}
        defaultValue={vm.priority ?? ''}
      />
      <SelectField
        name="group"
        label="Server group"
        options={orNone('None', view.groups.map(nameOf))}
        defaultValue={vm.group ?? ''}
      />
      <SelectField
        name="zone"
        label="Zone"
        options={orNone('Any', zones)}
        defaultValue={vm.zone ?? ''}
      />
    </>
  );
}

const RULES = HOST_AFFINITY_RULES.map((value) => ({
  value,
  label: `${value.replace('-', ' ')} run on`,
}));

export function VmFields({ view, vm, zoneInDoubt }: Props & { zoneInDoubt?: string }) {
  return (
    <>
      <TextField name="name" label="Name" required defaultValue={vm.name} />
      <div className="grid grid-cols-2 gap-3">
        <PlacementFields view={view} vm={vm} />
      </div>
      <FieldRow>
        <SelectField
          name="hostAffinity.rule"
          label="Host affinity"
          options={[{ value: '', label: 'None' }, ...RULES]}
          defaultValue={vm.hostAffinity?.rule}
        />
        <TextField
          name="hostAffinity.hosts"
          label="These hosts"
          placeholder="cmp-[01-04]"
          defaultValue={formatHostNames(vm.hostAffinity?.hosts ?? [])}
        />
      </FieldRow>
      <Checkbox
        name="doNotMove"
        label="Do not move"
        defaultChecked={vm.movable === false}
        hint="No migration and no plan may touch it."
      />
      {zoneInDoubt && (
        <Checkbox
          name="mayLeaveZone"
          label="May leave its zone"
          defaultChecked={vm.mayLeaveZone}
          hint={`It is not known whether it asked for ${zoneInDoubt}. If it did, Nova refuses the move, and the VM stays where it is.`}
        />
      )}
      {(vm.mayCopyDisks || Boolean(vm.disks?.toCopy)) && (
        <Checkbox
          name="mayCopyDisks"
          label="Its local disks may be copied"
          defaultChecked={vm.mayCopyDisks}
          hint="A live migration then copies them over the network. The old files stay where they are."
        />
      )}
      <Checkbox
        name="highlyAvailable"
        label="Highly available"
        defaultChecked={vm.highlyAvailable}
        hint="It may start while the cluster is in maintenance."
      />
      <Checkbox
        name="publicIp"
        label="Takes a public IPv4 address"
        defaultChecked={vm.publicIp ?? true}
      />
    </>
  );
}
