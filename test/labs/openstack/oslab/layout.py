"""What the lab's cloud contains. After an edit, run `lab wipe` and `lab up`."""
from dataclasses import dataclass

DOMAIN = 'lab.test'
IMAGE_ID = '11111111-1111-4111-8111-111111111111'
NETWORK_ID = '22222222-2222-4222-8222-222222222222'
SUBNET_ID = '33333333-3333-4333-8333-333333333333'
SOCKETS = THREADS = 2


@dataclass(frozen=True)
class Host:
    """Two sockets, one NUMA node each, two threads to a core.

    On each socket the first `own` cores stay with the host, the next `shared`
    make up cpu_shared_set and the rest make up cpu_dedicated_set.
    """
    cores: int
    own: int
    shared: int
    ram_gib: int
    disk_gb: int
    huge_gib: int = 0          # 1 GiB pages on each node
    interleaved: bool = False  # even CPU numbers on node 0, odd ones on node 1
    numa: bool = True          # False: the host reports no topology
    pci: bool = False          # a GPU and two SR-IOV functions, on node 1
    vgpus: tuple = ()          # (VGPU, trait) of each child provider
    tpm: bool = False
    new_cpu: bool = False      # its guests cannot move live to the others
    qemu: int = 8002000

    def siblings(self, node):
        """The thread pairs of a node, in core order."""
        firsts = (range(node, SOCKETS * self.cores, SOCKETS) if self.interleaved
                  else range(node * self.cores, (node + 1) * self.cores))
        return [[cpu, cpu + SOCKETS * self.cores] for cpu in firsts]

    def shared_cpus(self, node):
        return set().union(*self.siblings(node)[self.own:self.own + self.shared])

    def dedicated_cpus(self, node):
        return set().union(*self.siblings(node)[self.own + self.shared:])

    def count(self, cpus_of):
        return sum(len(cpus_of(node)) for node in range(SOCKETS))


HOSTS = {
    'cmp-01': Host(cores=8, own=1, shared=2, ram_gib=128, disk_gb=900, huge_gib=16, pci=True),
    'cmp-02': Host(cores=8, own=1, shared=2, ram_gib=128, disk_gb=900, huge_gib=16, pci=True,
                   vgpus=((2, 'CUSTOM_VGPU_LARGE'),)),
    'cmp-03': Host(cores=12, own=1, shared=3, ram_gib=192, disk_gb=1800, interleaved=True,
                   vgpus=((3, 'CUSTOM_VGPU_SMALL'), (2, 'CUSTOM_VGPU_LARGE')), tpm=True),
    'cmp-04': Host(cores=4, own=1, shared=1, ram_gib=44, disk_gb=450,  # seeded full
                   qemu=8001000),
    'cmp-05': Host(cores=8, own=1, shared=7, ram_gib=128, disk_gb=900, new_cpu=True, tpm=True),
    'cmp-06': Host(cores=6, own=0, shared=6, ram_gib=96, disk_gb=900, numa=False),
}

# name -> (availability zone, metadata, hosts)
AGGREGATES = {
    'zone-a': ('az-a', {}, ['cmp-01', 'cmp-02', 'cmp-03', 'cmp-04', 'cmp-05']),
    'zone-b': ('az-b', {}, ['cmp-06']),
    'pinned': (None, {'pinned': 'true', 'tier': 'gold'}, ['cmp-01', 'cmp-02', 'cmp-03', 'cmp-04']),
    'general': (None, {'tier': 'silver', 'owner': 'Platform team, floor 2'}, ['cmp-05', 'cmp-06']),
}
TRAITS = {'CUSTOM_LOW_LATENCY': ['cmp-01', 'cmp-02']}
VCPU_RATIOS = {'cmp-06': 8.0}  # set through Placement; the other hosts keep 4.0

_PINNED = {'hw:cpu_policy': 'dedicated', 'aggregate_instance_extra_specs:pinned': 'true'}
# name -> (vCPUs, RAM MiB, disk GB, extra specs)
FLAVORS = {
    'gp.small': (1, 2048, 20, {}),
    'gp.medium': (2, 4096, 40, {}),
    'gp.large': (4, 8192, 80, {'quota:cpu_shares': '2048'}),
    'gp.numa': (4, 8192, 40, {'hw:cpu_policy': 'shared', 'hw:numa_nodes': '1'}),
    'prio.high': (2, 4096, 20, {'hw:cpu_priority': 'high'}),
    'prio.low': (2, 4096, 20, {'hw:cpu_priority': 'low'}),
    'pin.small': (2, 4096, 20, _PINNED),
    'pin.medium': (4, 8192, 40, _PINNED),
    'pin.wide': (8, 16384, 80, {**_PINNED, 'hw:numa_nodes': '2'}),
    'pin.huge': (4, 8192, 40, {**_PINNED, 'hw:mem_page_size': '1GB',
                               'hw:cpu_thread_policy': 'require',
                               'trait:CUSTOM_LOW_LATENCY': 'required'}),
    'pin.emulator': (2, 4096, 20, {**_PINNED, 'hw:emulator_threads_policy': 'isolate'}),
    'gpu.a100': (2, 4096, 20, {'pci_passthrough:alias': 'a100:1'}),
    'gpu.near': (2, 4096, 20, {**_PINNED, 'pci_passthrough:alias': 'a100:1',
                               'hw:pci_numa_affinity_policy': 'required'}),
    'vgpu.large': (1, 2048, 20, {'resources:VGPU': '1', 'trait:CUSTOM_VGPU_LARGE': 'required'}),
    'vgpu.triple': (1, 2048, 20, {'resources:VGPU': '3'}),
    'gp.tpm': (2, 4096, 20, {'hw:tpm_version': '2.0'}),
    'gp.pages': (2, 2048, 20, {'hw:mem_page_size': 'any'}),
}

PROJECTS = {'telco': 'tina', 'web': 'wendy'}  # project -> its member
GROUPS = {'upf-apart': ('telco', 'anti-affinity')}

# host -> [(server, project, flavor, options)], built in this order so that pins repeat
SERVERS = {
    'cmp-01': [('upf-1', 'telco', 'pin.huge', {'group': 'upf-apart'}),
               ('ran-du-1', 'telco', 'pin.wide', {}),
               ('sbc-1', 'telco', 'pin.small', {}),
               ('ops-1', 'telco', 'gp.medium', {}),
               ('api-1', 'web', 'prio.high', {})],
    'cmp-02': [('upf-2', 'telco', 'pin.huge', {'group': 'upf-apart'}),
               ('sbc-2', 'telco', 'pin.small', {}),
               ('probe-1', 'telco', 'pin.emulator', {}),
               ('ops-2', 'telco', 'gp.medium', {}),
               ('batch-1', 'web', 'prio.low', {})],
    'cmp-03': [('db-1', 'web', 'pin.medium', {}),
               ('ims-1', 'telco', 'pin.medium', {}),
               ('sbc-standby', 'telco', 'pin.small', {'stopped': True}),
               ('cache-1', 'web', 'gp.numa', {}),
               ('web-1', 'web', 'gp.medium', {})],
    'cmp-04': [('db-2', 'web', 'pin.medium', {}),
               ('ims-2', 'telco', 'pin.medium', {}),
               ('search-1', 'web', 'gp.large', {}),
               ('search-2', 'web', 'gp.large', {}),
               ('search-3', 'web', 'gp.large', {})],
    'cmp-05': [('web-2', 'web', 'gp.medium', {}),
               ('api-2', 'web', 'prio.high', {}),
               ('cache-2', 'web', 'gp.numa', {}),
               ('batch-2', 'web', 'prio.low', {}),
               ('bastion', 'telco', 'gp.small', {})],
    'cmp-06': [('web-3', 'web', 'gp.medium', {}),
               ('bastion', 'web', 'gp.small', {}),
               ('ci runner, "große"', 'web', 'gp.large', {}),
               ('old-wiki', 'web', 'gp.small', {'stopped': True}),
               ('offline-1', 'telco', 'gp.small', {'no_network': True})],
}
