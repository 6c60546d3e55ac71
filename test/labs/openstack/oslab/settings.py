"""Where the lab lives and listens, and the configuration files it writes."""
import base64
import contextlib
import importlib.metadata
import os
import sqlite3
import tempfile
from pathlib import Path

ADDRESS = '127.0.0.1'
REGION = 'RegionOne'
PASSWORD = 'lab-password'  # every account; the lab is reachable on loopback only

DIR = Path(os.environ.get('LAB_DIR')
           or os.path.join(tempfile.gettempdir(), f'openstack-lab-{os.getuid()}')).resolve()
PORT_FILE = DIR / 'openstack-lab.port'  # also marks the folder as the lab's own
SEEDED = DIR / 'db' / 'seeded'

BASE_PORT = int(os.environ.get('LAB_PORT')
                or (PORT_FILE.read_text() if PORT_FILE.exists() else 18000))
PORTS = {kind: BASE_PORT + n for n, kind in
         enumerate(['identity', 'compute', 'placement', 'image', 'network'])}
MARIADB_PORT = BASE_PORT + len(PORTS)
_PATHS = {'identity': '/v3', 'compute': '/v2.1'}
URLS = {kind: f'http://{ADDRESS}:{port}{_PATHS.get(kind, "")}' for kind, port in PORTS.items()}

# cloud name -> (user, project)
CLOUDS = {
    'lab': ('admin', 'admin'),
    'lab-telco': ('tina', 'telco'),
    'lab-web': ('wendy', 'web'),
    'lab-reader': ('auditor', 'admin'),
}

QUIET_LOGGERS = ('oslo_messaging.rpc.client=ERROR,sqlalchemy=WARN,stevedore=WARN,urllib3=WARN,'
                 'keystoneauth=WARN,oslo_policy=WARN,routes=WARN,dogpile=INFO')


def nova_release():
    return int(importlib.metadata.version('nova').split('.')[0])


def database(name):
    return f'sqlite:///{DIR}/db/{name}.sqlite'


def nova_database(name):
    return f'mysql+pymysql://nova:{PASSWORD}@{ADDRESS}:{MARIADB_PORT}/{name}'


def conf_file(service):
    return DIR / 'etc' / service / f'{service}.conf'


def _login(user):
    return {'auth_type': 'password', 'auth_url': URLS['identity'], 'region_name': REGION,
            'username': user, 'password': PASSWORD, 'user_domain_id': 'default',
            'project_name': 'service', 'project_domain_id': 'default'}


def _token_check(user):
    return {**_login(user), 'www_authenticate_uri': URLS['identity'],
            'service_token_roles_required': True}


def _write_conf(service, sections):
    sections['DEFAULT'].update(debug=bool(os.environ.get('LAB_DEBUG')), log_options=False,
                               log_file=DIR / 'log' / f'{service}.log',
                               default_log_levels=QUIET_LOGGERS)
    path = conf_file(service)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(''.join(
        f'[{name}]\n' + ''.join(f'{key} = {value}\n' for key, value in options.items()) + '\n'
        for name, options in sections.items()))


def write_service_files():
    keys = DIR / 'db' / 'keys'
    keys.mkdir(mode=0o700, parents=True, exist_ok=True)
    for key in (keys / '0', keys / '1'):
        if not key.exists():
            key.write_bytes(base64.urlsafe_b64encode(os.urandom(32)))

    # Without WAL, a read that a service leaves open until garbage collection blocks its writes.
    for name in ('keystone', 'placement'):
        with contextlib.closing(sqlite3.connect(DIR / 'db' / f'{name}.sqlite')) as db:
            db.execute('PRAGMA journal_mode=WAL')

    _write_conf('keystone', {
        'DEFAULT': {'transport_url': 'fake:/'},
        'database': {'connection': database('keystone'), 'sqlite_synchronous': False},
        'cache': {'enabled': True, 'backend': 'dogpile.cache.memory'},
        'identity': {'password_hash_rounds': 4},
        'token': {'expiration': int(os.environ.get('LAB_TOKEN_SECONDS', '3600'))},
        'fernet_tokens': {'key_repository': keys},
        'fernet_receipts': {'key_repository': keys},
        'credential': {'key_repository': keys},
        'oslo_messaging_notifications': {'driver': 'noop'},
    })
    _write_conf('placement', {
        'DEFAULT': {},
        'api': {'auth_strategy': 'keystone'},
        'placement_database': {'connection': database('placement'), 'sync_on_startup': True,
                               'sqlite_synchronous': False},
        'keystone_authtoken': _token_check('placement'),
    })
    _write_conf('nova', {
        'DEFAULT': {
            'host': 'controller', 'my_ip': ADDRESS, 'transport_url': 'fake:/',
            'enabled_apis': 'osapi_compute',
            'osapi_compute_listen': ADDRESS, 'metadata_listen': ADDRESS,
            'state_path': DIR / 'run', 'instances_path': DIR / 'run',
            'compute_driver': 'lab.LabDriver',
            'initial_cpu_allocation_ratio': 4.0, 'initial_ram_allocation_ratio': 1.0,
            'reserved_host_memory_mb': 4096,
        },
        'api': {'max_limit': int(os.environ.get('LAB_MAX_LIMIT', '5'))},
        'api_database': {'connection': nova_database('nova_api')},
        'database': {'connection': nova_database('nova')},
        'filter_scheduler': {'enabled_filters': ','.join([
            *(['AvailabilityZoneFilter'] if nova_release() < 28 else []),
            'ComputeFilter', 'ComputeCapabilitiesFilter',
            'ImagePropertiesFilter', 'ServerGroupAntiAffinityFilter',
            'ServerGroupAffinityFilter', 'AggregateInstanceExtraSpecsFilter',
            'NUMATopologyFilter', 'PciPassthroughFilter'])},
        'pci': {'device_spec': '[{"vendor_id":"10de","product_id":"20b5"},{"vendor_id":"8086",'
                               '"product_id":"154c","physical_network":"physnet1"}]',
                'alias': '{"name":"a100","vendor_id":"10de","product_id":"20b5",'
                         '"device_type":"type-PCI"}'},
        'keystone_authtoken': _token_check('nova'),
        'placement': _login('nova'),
        'neutron': _login('nova'),
        'vnc': {'enabled': False},
        'notifications': {'notification_format': 'unversioned'},
        'oslo_messaging_notifications': {'driver': 'noop'},
        'oslo_concurrency': {'lock_path': DIR / 'run'},
    })


def write_client_files():
    lines = ['clouds:']
    for cloud, (user, project) in CLOUDS.items():
        lines += [f'  {cloud}:', '    auth:', f'      auth_url: {URLS["identity"]}',
                  f'      username: {user}', f'      password: {PASSWORD}',
                  f'      project_name: {project}', '      user_domain_name: Default',
                  '      project_domain_name: Default', f'    region_name: {REGION}',
                  '    interface: public', '    identity_api_version: 3']
    (DIR / 'clouds.yaml').write_text('\n'.join(lines) + '\n')
    (DIR / 'openrc').write_text(''.join(f'export {k}={v}\n' for k, v in admin_variables().items()))


def admin_variables():
    return {'OS_AUTH_URL': URLS['identity'], 'OS_USERNAME': 'admin', 'OS_PASSWORD': PASSWORD,
            'OS_PROJECT_NAME': 'admin', 'OS_USER_DOMAIN_NAME': 'Default',
            'OS_PROJECT_DOMAIN_NAME': 'Default', 'OS_REGION_NAME': REGION,
            'OS_INTERFACE': 'public', 'OS_IDENTITY_API_VERSION': '3'}


def child_environment():
    """No proxy, credential or Python path of the caller's reaches a lab process."""
    kept = {k: v for k, v in os.environ.items() if k.startswith('LAB_')}
    return {**kept, 'LAB_DIR': str(DIR), 'LAB_PORT': str(BASE_PORT), 'PATH': '/usr/bin:/bin',
            'HOME': str(DIR / 'run'), 'LANG': 'C.UTF-8', 'PYTHONDONTWRITEBYTECODE': '1',
            'PYTHONUNBUFFERED': '1', 'PYTHONWARNINGS': 'ignore', 'EVENTLET_NO_GREENDNS': 'yes',
            'PYTHONPATH': str(Path(__file__).resolve().parent.parent)}
