"""Fills an empty lab with the contents of layout.py, through the public APIs only."""
from itertools import zip_longest

from . import layout, settings
from .client import Client, wait_for

SERVICE_NAMES = {'compute': 'nova', 'placement': 'placement', 'image': 'glance',
                 'network': 'neutron'}


def identity():
    admin = Client()

    def create(kind, **fields):
        return admin.keystone('POST', f'/{kind}s', {kind: fields})[kind]['id']

    roles = {role['name']: role['id'] for role in admin.keystone('GET', '/roles')['roles']}
    if 'service' not in roles:  # newer Keystones make it themselves
        roles['service'] = create('role', name='service')
    projects = {name: create('project', name=name, domain_id='default')
                for name in ['service', *layout.PROJECTS]}
    projects['admin'] = admin.project_id
    users = {name: create('user', name=name, password=settings.PASSWORD, domain_id='default')
             for name in ['nova', 'placement', 'auditor', *layout.PROJECTS.values()]}
    users['admin'] = admin.keystone('GET', '/users?name=admin')['users'][0]['id']

    grants = [('auditor', 'admin', 'reader')]
    grants += [(user, 'service', role) for user in ('nova', 'placement')
               for role in ('admin', 'service')]
    for project, member in layout.PROJECTS.items():
        grants += [(member, project, 'member'), ('admin', project, 'admin')]
    for user, project, role in grants:
        admin.keystone('PUT', f'/projects/{projects[project]}/users/{users[user]}'
                              f'/roles/{roles[role]}')

    for kind, name in SERVICE_NAMES.items():
        service = create('service', type=kind, name=name)
        for interface in ('public', 'internal', 'admin'):
            create('endpoint', service_id=service, interface=interface,
                   region_id=settings.REGION, url=settings.URLS[kind])


def cloud():
    admin = Client()
    owners = {project: Client('admin', project) for project in layout.PROJECTS}
    _aggregates(admin)
    _providers(admin)
    _flavors(admin)
    for client in (admin, *owners.values()):
        admin.nova('PUT', f'/os-quota-sets/{client.project_id}',
                   {'quota_set': {'instances': 100, 'cores': 400, 'ram': 1024 * 1024}})
    groups = {name: owners[project].nova('POST', '/os-server-groups', {'server_group': {
        'name': name, 'policy': policy}})['server_group']['id']
        for name, (project, policy) in layout.GROUPS.items()}

    # One server to a host at a time, so that every seeding ends with the same pins.
    to_stop = []
    for wave in zip_longest(*layout.SERVERS.values()):
        for host, entry in zip(layout.SERVERS, wave):
            if entry:
                name, project, flavor, options = entry
                server_id = _boot(owners[project], host, name, project, flavor, options, groups)
                if options.get('stopped'):
                    to_stop.append(server_id)
        wait_for('servers to build', lambda: not _listed(admin, 'BUILD'), pause=1)
    for server in _listed(admin, 'ERROR'):
        admin.settle(server['id'])  # raises, with Nova's reason
    for server_id in to_stop:
        admin.nova('POST', f'/servers/{server_id}/action', {'os-stop': None})
        admin.settle(server_id, 'SHUTOFF')


def _listed(admin, status):
    return admin.nova('GET', f'/servers?all_tenants=1&limit=1&status={status}')['servers']


def _boot(owner, host, name, project, flavor, options, groups):
    body = {'server': {
        'name': name, 'flavorRef': flavor_id(flavor), 'imageRef': layout.IMAGE_ID, 'host': host,
        'networks': 'none' if options.get('no_network') else [{'uuid': layout.NETWORK_ID}],
        'metadata': {'team': project}}}
    if 'group' in options:
        body['os:scheduler_hints'] = {'group': groups[options['group']]}
    return owner.nova('POST', '/servers', body)['server']['id']


def _aggregates(admin):
    for name, (zone, metadata, hosts) in layout.AGGREGATES.items():
        fields = {'name': name, **({'availability_zone': zone} if zone else {})}
        number = admin.nova('POST', '/os-aggregates', {'aggregate': fields})['aggregate']['id']
        actions = [{'add_host': {'host': host}} for host in hosts]
        if metadata:
            actions.append({'set_metadata': {'metadata': metadata}})
        for action in actions:
            admin.nova('POST', f'/os-aggregates/{number}/action', action)


def _providers(admin):
    paths = {p['name'].split('.')[0]: f'/resource_providers/{p["uuid"]}'
             for p in admin.placement('GET', '/resource_providers')['resource_providers']
             if not p['parent_provider_uuid']}
    for trait, hosts in layout.TRAITS.items():
        admin.placement('PUT', f'/traits/{trait}')
        for host in hosts:
            current = admin.placement('GET', paths[host] + '/traits')
            admin.placement('PUT', paths[host] + '/traits',
                            {**current, 'traits': current['traits'] + [trait]})
    for host, ratio in layout.VCPU_RATIOS.items():
        path = paths[host] + '/inventories/VCPU'
        admin.placement('PUT', path, {**admin.placement('GET', path), 'allocation_ratio': ratio})


def _flavors(admin):
    for name, (vcpus, ram, disk, specs) in layout.FLAVORS.items():
        admin.nova('POST', '/flavors', {'flavor': {
            'id': flavor_id(name), 'name': name, 'vcpus': vcpus, 'ram': ram, 'disk': disk}})
        if specs:
            # 2.85 is the last microversion that takes hw: keys unknown to Nova.
            admin.nova('POST', f'/flavors/{flavor_id(name)}/os-extra_specs',
                       {'extra_specs': specs}, version='2.85')


def flavor_id(name):
    return str(101 + list(layout.FLAVORS).index(name))
