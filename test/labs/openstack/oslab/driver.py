"""Nova's fake virt driver, given NUMA hardware and live migrations that take time.

The driver only describes hardware and keeps time. Nova chooses every pin.
"""
import json
import os
import time
import uuid

from nova import context as nova_context
from nova import exception, objects
from nova.virt import fake

from . import layout, settings

GIB_IN_KIB = 1024 * 1024
CPU_TRAITS = ['HW_CPU_HYPERTHREADING', 'HW_CPU_X86_AVX', 'HW_CPU_X86_AVX2', 'HW_CPU_X86_SSE42']
TPM_MODELS_SINCE = 31
LIVE_VGPUS_SINCE = 29


def pci_devices():
    def device(address, vendor, product, kind, **more):
        return dict(dev_id='pci_' + address.replace(':', '_').replace('.', '_'), address=address,
                    vendor_id=vendor, product_id=product, label=f'label_{vendor}_{product}',
                    dev_type=kind, numa_node=1, **more)
    functions = [device(f'0000:82:02.{n}', '8086', '154c', 'type-VF', parent_addr='0000:82:00.0')
                 for n in range(2)]
    return [device('0000:81:00.0', '10de', '20b5', 'type-PCI'), *functions]


def numa_topology(host):
    cells = []
    for node in range(layout.SOCKETS):
        gib = host.ram_gib // layout.SOCKETS
        pages = {4: (gib - host.huge_gib) * GIB_IN_KIB // 4, 2048: 0, GIB_IN_KIB: host.huge_gib}
        cells.append(objects.NUMACell(
            id=node, socket=node, memory=gib * 1024, memory_usage=0, cpu_usage=0,
            cpuset=host.shared_cpus(node), pcpuset=host.dedicated_cpus(node), pinned_cpus=set(),
            siblings=[set(pair) for pair in host.siblings(node)[host.own:]],
            mempages=[objects.NUMAPagesTopology(size_kb=size, total=total, used=0, reserved=0)
                      for size, total in pages.items()],
            network_metadata=objects.NetworkMetadata(physnets=set(), tunneled=False)))
    return objects.NUMATopology(cells=cells)


class LabDriver(fake.FakeDriver):
    capabilities = fake.FakeDriver.capabilities | {'supports_pcpus': True, 'supports_vtpm': True}

    def init_host(self, host):
        super().init_host(host)
        self._set_nodes([f'{host}.{layout.DOMAIN}'])
        self.hardware = hardware = layout.HOSTS[host]
        self.devices = pci_devices() if hardware.pci else []
        self.totals = {'VCPU': hardware.count(hardware.shared_cpus),
                       'PCPU': hardware.count(hardware.dedicated_cpus),
                       'MEMORY_MB': hardware.ram_gib * 1024, 'DISK_GB': hardware.disk_gb}
        self.vcpus = self.totals['VCPU']  # as under libvirt, the shared set alone
        self.memory_mb, self.local_gb = self.totals['MEMORY_MB'], self.totals['DISK_GB']
        self.resources = fake.Resources(self.vcpus, self.memory_mb, self.local_gb)
        self.orders = {}  # server -> 'run', 'abort' or 'finish', while it is migrating away

        # Guests outlive a restart of the lab, as they outlive a restart of nova-compute.
        context = nova_context.get_admin_context()
        for server in objects.InstanceList.get_by_host(context, host, expected_attrs=['flavor']):
            self.spawn(context, server, None, None, None, None)
            self.instances[server.uuid].state = server.power_state

    def get_nodenames_by_uuid(self, refresh=False):  # from Nova 27; the same after a restart
        return {str(uuid.uuid5(uuid.NAMESPACE_DNS, node)): node for node in self._nodes}

    def get_host_ip_addr(self):
        return fake.CONF.my_ip

    def get_host_uptime(self):
        return ' 12:00:00 up 42 days,  3:07,  0 users,  load average: 0.50, 0.40, 0.30\n'

    def get_available_resource(self, nodename):
        report = super().get_available_resource(nodename)
        hardware = self.hardware
        if 'uuid' in report:
            report['uuid'], = self.get_nodenames_by_uuid()
        report.update(
            hypervisor_type='QEMU', hypervisor_version=hardware.qemu,
            pci_passthrough_devices=json.dumps(self.devices),
            supported_instances=[('x86_64', 'kvm', 'hvm'), ('x86_64', 'qemu', 'hvm')],
            disk_available_least=self.local_gb - self.resources.local_gb_used,
            numa_topology=numa_topology(hardware)._to_json() if hardware.numa else None,
            # As under libvirt, `sockets` counts the sockets of one NUMA cell.
            cpu_info=json.dumps({
                'arch': 'x86_64', 'vendor': 'Intel',
                'model': 'Icelake-Server' if hardware.new_cpu else 'Broadwell',
                'features': ['avx', 'avx2', 'sse4.2', *(['avx512f'] if hardware.new_cpu else [])],
                'topology': {'cells': layout.SOCKETS if hardware.numa else 1,
                             'sockets': 1 if hardware.numa else layout.SOCKETS,
                             'cores': hardware.cores, 'threads': layout.THREADS}}))
        return report

    def update_provider_tree(self, provider_tree, nodename, allocations=None):
        ratios = self._get_allocation_ratios(provider_tree.data(nodename).inventory)
        reserved = {'MEMORY_MB': fake.CONF.reserved_host_memory_mb}
        provider_tree.update_inventory(nodename, {
            name: {'total': total, 'min_unit': 1, 'max_unit': total, 'step_size': 1,
                   'reserved': reserved.get(name, 0), 'allocation_ratio': ratios.get(name, 1.0)}
            for name, total in self.totals.items() if total})
        provider_tree.add_traits(nodename, *CPU_TRAITS)
        if self.hardware.new_cpu:
            provider_tree.add_traits(nodename, 'HW_CPU_X86_AVX512F')
        if self.hardware.tpm:
            provider_tree.add_traits(nodename, 'COMPUTE_SECURITY_TPM_2_0')
        if self.hardware.tpm and settings.nova_release() >= TPM_MODELS_SINCE:
            provider_tree.add_traits(nodename, 'COMPUTE_SECURITY_TPM_TIS')
        for number, (total, trait) in enumerate(self.hardware.vgpus):
            child = f'{nodename}_pci_0000_3{number}_00_0'
            if not provider_tree.exists(child):
                provider_tree.new_child(child, nodename)
            provider_tree.update_inventory(child, {'VGPU': {
                'total': total, 'min_unit': 1, 'max_unit': total, 'step_size': 1}})
            provider_tree.add_traits(child, trait)

    # The two *_supports_numa_live_migration flags make Nova claim new pins on the destination.

    def check_can_live_migrate_destination(self, context, instance, *args, **kwargs):
        # These two stand in for libvirt's checks.
        if layout.HOSTS[instance.host].new_cpu and not self.hardware.new_cpu:
            raise exception.MigrationPreCheckError(reason='The CPU lacks avx512f.')
        has_vgpu = 'resources:VGPU' in instance.flavor.extra_specs
        if has_vgpu and settings.nova_release() < LIVE_VGPUS_SINCE:
            raise exception.MigrationPreCheckError(reason='A mediated device cannot move live.')
        data = super().check_can_live_migrate_destination(context, instance, *args, **kwargs)
        data.is_shared_block_storage = data.is_shared_instance_path = False
        if instance.numa_topology:
            data.dst_supports_numa_live_migration = True
        return data

    def check_can_live_migrate_source(self, context, instance, dest_check_data,
                                      block_device_info=None):
        if instance.numa_topology:
            dest_check_data.src_supports_numa_live_migration = True
        return dest_check_data

    def post_claim_migrate_data(self, context, instance, migrate_data, claim):
        return migrate_data

    def live_migration(self, context, instance, dest, post_method, recover_method,
                       block_migration=False, migrate_data=None):
        self.orders[instance.uuid] = 'run'
        try:
            outcome = self._copy_memory(instance, migrate_data.migration)
        finally:
            del self.orders[instance.uuid]
        if outcome == 'completed':
            self.destroy(context, instance, None)
            post_method(context, instance, dest, block_migration, migrate_data)
        else:
            recover_method(context, instance, dest, migrate_data, migration_status=outcome)

    def _copy_memory(self, instance, migration):
        try:
            seconds = float(instance.metadata['lab_migration_seconds'])
        except (KeyError, ValueError):
            seconds = float(os.environ.get('LAB_MIGRATION_SECONDS', '4'))
        total = instance.flavor.memory_mb * 2 ** 20
        start = next_report = time.monotonic()
        while self.orders[instance.uuid] == 'run' and (now := time.monotonic()) < start + seconds:
            if instance.uuid not in self.instances:  # deleted on the way
                return 'failed'
            if now >= next_report:
                next_report = now + 1
                share = (now - start) / seconds
                migration.memory_total = total
                migration.memory_processed = int(total * share)
                migration.memory_remaining = total - migration.memory_processed
                migration.save()
                instance.progress = int(100 * share)
                instance.save()
            time.sleep(0.1)
        if self.orders[instance.uuid] == 'abort':
            return 'cancelled'
        return 'failed' if instance.metadata.get('lab_migration_fail') == 'true' else 'completed'

    def live_migration_abort(self, instance):
        if instance.uuid in self.orders:
            self.orders[instance.uuid] = 'abort'

    def live_migration_force_complete(self, instance):
        if instance.uuid in self.orders:
            self.orders[instance.uuid] = 'finish'
