import { formatHostNames } from '@/lib/formats/host-names';
import { type Cluster, type ClusterSettings, clusterSettingsSchema } from '@/lib/model/cluster';
import { PLATFORM_CHOICES, platformOf } from '@/lib/model/platforms';
import { formatEntitlementLevels } from '@/lib/scheduler/entitlement';
import { Checkbox, FieldGroup, FieldRow, NumberField, SelectField, TextField } from '../ui/fields';

export function ClusterFields({
  cluster,
  connected = false,
}: {
  cluster?: Cluster;
  connected?: boolean;
}) {
  const settings = cluster?.settings ?? clusterSettingsSchema.parse({});
  return (
    <>
      <TextField name="name" label="Name" required defaultValue={cluster?.name} />
      <TextField name="description" label="Description" defaultValue={cluster?.description} />
      <FieldGroup title="The cloud">
        <FieldRow>
          <SelectField
            name="settings.platform"
            label="Behaves as"
            options={PLATFORM_CHOICES.filter(
              ({ value }) => !connected || value === settings.platform,
            )}
            defaultValue={settings.platform}
            hint="A stopped VM keeps its room on OpenStack, but not on oVirt."
          />
          <NumberField
            name="settings.novaRelease"
            label="Nova release"
            defaultValue={settings.novaRelease}
            readOnly={connected}
            hint={connected ? 'As the cloud reports it.' : '26 is Zed. Rules changed in 28 and 30.'}
          />
          <SelectField
            name="settings.cellOrder"
            label="NUMA node order"
            options={['spread', 'pack']}
            defaultValue={settings.cellOrder}
            hint="Nova spreads by default since 26."
          />
        </FieldRow>
        <NumberField
          name="settings.publicIps"
          label="Public IPv4 addresses"
          defaultValue={settings.publicIps}
          hint="Leave empty not to count them."
        />
        {platformOf({ settings }).runsNova && (
          <Checkbox
            name="settings.resizesOnSameHost"
            label="A VM may be resized on its own host"
            defaultChecked={settings.resizesOnSameHost}
            hint="Tick it where nova.conf sets allow_resize_to_same_host."
          />
        )}
        <Checkbox
          name="settings.priorityEnforced"
          label="The cloud enforces CPU priority"
          defaultChecked={settings.priorityEnforced}
          hint="Only openEuler's Nova with Skylark does. Elsewhere priority is shown as not enforced."
        />
      </FieldGroup>
      <FieldGroup title="CPU entitlement">
        <TextField
          name="entitlementLevels"
          label="Levels, in units per vCPU"
          placeholder="high:1.0, normal:0.5, low:0.25, default:0.25"
          defaultValue={formatEntitlementLevels(settings.entitlementLevels)}
          hint="Empty is off. When on, a flavor names its level with entitlement:compute_units_per_vcpu, and derived shares replace quota:cpu_shares."
        />
      </FieldGroup>
      {!connected && <SimulationFields simulation={settings.simulation} />}
    </>
  );
}

function SimulationFields({ simulation }: Pick<ClusterSettings, 'simulation'>) {
  return (
    <FieldGroup title="Simulation">
      <FieldRow>
        <NumberField
          name="settings.simulation.copyMiBPerSecond"
          label="Migration speed (MiB/s)"
          defaultValue={simulation.copyMiBPerSecond}
        />
        <TextField
          name="settings.simulation.failingHosts"
          label="Failing hosts"
          defaultValue={formatHostNames(simulation.failingHosts)}
          hint="Starts on them, and migrations to them, fail."
        />
      </FieldRow>
      <Checkbox
        name="settings.simulation.usage"
        label="Invent usage samples every minute"
        defaultChecked={simulation.usage}
      />
    </FieldGroup>
  );
}
