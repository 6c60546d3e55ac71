"""Stand-ins for Glance and Neutron: a few images, one network, and ports for Nova to use.

They check no token. Guest addresses are labels from a documentation range; nothing uses them.
"""
import http
import json
import threading
import uuid
from urllib.parse import parse_qs

from . import layout, settings, webserver

PORTS_FILE = settings.DIR / 'db' / 'ports.json'
IMAGES = [{
    'id': layout.IMAGE_ID, 'name': 'lab-linux', 'status': 'active', 'visibility': 'public',
    'disk_format': 'raw', 'container_format': 'bare', 'size': 2 ** 20, 'min_disk': 0,
    'min_ram': 0, 'protected': False, 'tags': [], 'owner': 'lab', 'checksum': None,
    'created_at': '2023-01-01T00:00:00Z', 'updated_at': '2023-01-01T00:00:00Z'}]
PROPERTIES = {'img-numa2': {'hw_numa_nodes': '2'}, 'img-huge': {'hw_mem_page_size': '1GB'},
              'img-pinned': {'hw_cpu_policy': 'dedicated'},
              'img-avx512': {'trait:HW_CPU_X86_AVX512F': 'required'}}
IMAGES += [{**IMAGES[0], 'id': f'{layout.IMAGE_ID[:-1]}{number}', 'name': name, **properties}
           for number, (name, properties) in enumerate(PROPERTIES.items(), 2)]
IMAGE_SCHEMA = {'name': 'image', 'properties': {key: {} for key in IMAGES[0]},
                'additionalProperties': {'type': 'string'}}
COLLECTIONS = {
    'networks': [{
        'id': layout.NETWORK_ID, 'name': 'lab-net', 'status': 'ACTIVE', 'admin_state_up': True,
        'provider:physical_network': 'physnet1', 'provider:network_type': 'vlan',
        'provider:segmentation_id': 100,
        'shared': True, 'tenant_id': 'lab', 'project_id': 'lab', 'mtu': 1500,
        'router:external': False, 'port_security_enabled': True, 'subnets': [layout.SUBNET_ID]}],
    'subnets': [{
        'id': layout.SUBNET_ID, 'name': 'lab-subnet', 'network_id': layout.NETWORK_ID,
        'cidr': '192.0.2.0/24', 'gateway_ip': '192.0.2.1', 'ip_version': 4, 'enable_dhcp': False}],
    'ports': json.loads(PORTS_FILE.read_text()) if PORTS_FILE.exists() else [],
    'extensions': [{'alias': 'binding-extended', 'name': 'Port Bindings Extended'}],
    'floatingips': [], 'security_groups': [], 'segments': [],
}
BINDINGS = {}  # (port, host) -> binding


def missing(what):
    return 404, {'NeutronError': {'type': what.title() + 'NotFound', 'detail': '',
                                  'message': f'The lab stand-in has no such {what}.'}}


def versions(kind, version):
    return 200, {'versions': [{'id': version, 'status': 'CURRENT', 'links': [
        {'rel': 'self', 'href': f'{settings.URLS[kind]}/{version.replace("v2.9", "v2")}/'}]}]}


def select(items, query):
    """Filters on the fields that the items have; other parameters are ignored."""
    def wanted(values):
        return {part.lower() for value in values for part in value.removeprefix('in:').split(',')}
    return [item for item in items if all(
        str(item[key]).lower() in wanted(values) for key, values in query.items() if key in item)]


def image(method, parts, query, body):
    if not parts:
        return versions('image', 'v2.9')
    if method == 'GET':
        if parts[1:] == ['schemas', 'image']:
            return 200, IMAGE_SCHEMA
        if parts[1:] == ['images']:
            return 200, {'images': select(IMAGES, query)}
        for one in IMAGES:
            if parts[1:] == ['images', one['id']]:
                return 200, one
    return 404, {'message': 'The lab stand-in has no such image or call.'}


def new_port(fields):
    taken = {port['fixed_ips'][0]['ip_address'] for port in COLLECTIONS['ports']}
    number = next((n for n in range(10, 255) if f'192.0.2.{n}' not in taken), None)
    if number is None:
        return 409, {'NeutronError': {'type': 'IpAddressGenerationFailure', 'detail': '',
                                      'message': 'The lab network is full.'}}
    port = {'name': '', 'status': 'ACTIVE', 'admin_state_up': True, 'device_id': '',
            'device_owner': '', 'tenant_id': '', 'security_groups': [], 'binding:profile': {},
            'binding:vnic_type': 'normal', 'binding:vif_type': 'ovs', 'binding:vif_details': {},
            **fields, 'id': str(uuid.uuid4()), 'mac_address': f'fa:16:3e:00:00:{number:02x}',
            'fixed_ips': [{'subnet_id': layout.SUBNET_ID, 'ip_address': f'192.0.2.{number}'}]}
    COLLECTIONS['ports'].append(port)
    return 201, {'port': port}


def binding(method, port, rest, body):
    """A port's binding to the destination of a migration, until it is activated or deleted."""
    if method == 'POST':
        made = {'vif_type': 'ovs', 'vif_details': {}, 'status': 'INACTIVE', **body['binding']}
        BINDINGS[port['id'], made['host']] = made
        return 201, {'binding': made}
    key = port['id'], rest[0]
    if rest[1:] == ['activate'] and key in BINDINGS:
        port.update({'binding:host_id': rest[0], 'binding:profile': BINDINGS.pop(key)['profile']})
    if method == 'DELETE':
        BINDINGS.pop(key, None)
        return 204, None
    is_active = port.get('binding:host_id') == rest[0]
    return 200, {'binding': {'host': rest[0], 'status': 'ACTIVE' if is_active else 'INACTIVE'}}


def network(method, parts, query, body):
    if len(parts) < 2:
        return versions('network', 'v2.0')
    name = parts[1].replace('-', '_')
    if name == 'quotas':
        return 200, {'quota': {'port': -1}}
    if name == 'ports' and parts[3:4] == ['bindings']:
        ports = select(COLLECTIONS['ports'], {'id': [parts[2]]})
        return binding(method, ports[0], parts[4:], body) if ports else missing('port')
    if name not in COLLECTIONS or len(parts) > 3 or (method != 'GET' and name != 'ports'):
        return missing('call')
    items = COLLECTIONS[name]
    if len(parts) == 2:
        if method == 'GET':
            return 200, {name: select(items, query)}
        result = new_port(body['port'])
    else:
        item = next((item for item in items if item['id'] == parts[2]), None)
        if item is None:
            return missing(name[:-1])
        result = 200, {name[:-1]: item}
        if method == 'GET':
            return result
        if method == 'DELETE':
            items.remove(item)
            result = 204, None
        else:
            item.update(body['port'])
    draft = PORTS_FILE.with_suffix('.new')
    draft.write_text(json.dumps(items))
    draft.replace(PORTS_FILE)
    return result


def as_wsgi(handler):
    def application(environ, start_response):
        raw = environ['wsgi.input'].read(int(environ.get('CONTENT_LENGTH') or 0))
        parts = [part for part in environ['PATH_INFO'].removesuffix('.json').split('/') if part]
        status, body = handler(environ['REQUEST_METHOD'], parts, parse_qs(environ['QUERY_STRING']),
                               json.loads(raw) if raw else None)
        start_response(f'{status} {http.HTTPStatus(status).phrase}',
                       [('Content-Type', 'application/json')])
        return [b'' if body is None else json.dumps(body).encode()]
    return application


threading.Thread(target=webserver.serve, args=('image', as_wsgi(image)), daemon=True).start()
webserver.serve('network', as_wsgi(network))
