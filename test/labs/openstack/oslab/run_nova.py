"""The Nova process: API, conductor, scheduler and every compute service, on in-memory RPC."""
# ruff: noqa: I001  (the order of imports matters)
import nova.monkey_patch  # noqa: F401  (eventlet has to come first)

import sys
import time

from oslo_utils import netutils

from . import layout, settings

# Importing nova.conf works out a default for my_ip by connecting a socket to an outside address.
netutils.get_my_ipv4 = lambda: settings.ADDRESS

import eventlet
import eventlet.wsgi
from keystonemiddleware import auth_token
from oslo_log import log
from oslo_middleware import sizelimit
from oslo_utils import uuidutils

from nova import config, context, objects
objects.register_all()
from nova import service
from nova.api import auth, compute_req_id, openstack
from nova.api.openstack import compute, requestlog, urlmap
from nova.api.openstack.compute import versions
from nova.db import migration
from nova.objects import host_mapping

from . import driver


def create_databases(admin):
    migration.db_sync(database='api')
    for name, database, uuid, transport in (
            ('cell0', 'nova_cell0', objects.CellMapping.CELL0_UUID, 'none:///'),
            ('cell1', 'nova', uuidutils.generate_uuid(), 'fake:/')):
        cell = objects.CellMapping(admin, name=name, uuid=uuid, transport_url=transport,
                                   database_connection=settings.nova_database(database))
        cell.create()
        with context.target_cell(admin, cell) as in_cell:
            migration.db_sync(database='main', context=in_cell)


def start_service(host, binary):
    started = service.Service.create(host=host, binary=binary)
    started.start()
    return started


def restarter(computes):
    """POST /lab/restart/HOST does what a reboot does to nova-compute."""
    def restart(environ, start_response):
        host = environ['PATH_INFO'].strip('/')
        if environ['REQUEST_METHOD'] != 'POST' or host not in computes:
            start_response('404 Not Found', [])
            return []
        computes[host].stop()
        computes[host].tg.stop()
        computes[host] = start_service(host, 'nova-compute')
        start_response('204 No Content', [])
        return []
    return restart


def compute_api():
    def public(application):
        return requestlog.RequestLog(openstack.FaultWrapper(application))

    checked = auth_token.AuthProtocol(auth.NovaKeystoneContext(compute.APIRouterV21()), {})
    routes = urlmap.URLMap()
    routes['/'] = public(versions.Versions())
    routes['/v2.1'] = public(versions.VersionsV2())
    routes['/v2.1/+'] = compute_req_id.ComputeReqIdMiddleware(
        public(sizelimit.RequestBodySizeLimiter(checked)))
    return routes


def main():
    conf = settings.conf_file('nova')
    config.parse_args(['nova', '--config-dir', str(conf.parent)], default_config_files=[])
    log.setup(config.CONF, 'nova')
    sys.modules['nova.virt.lab'] = driver  # Nova looks for drivers under nova.virt only
    admin = context.get_admin_context()
    if not settings.SEEDED.exists():
        create_databases(admin)
    while not (settings.DIR / 'run' / 'nova-may-start').exists():
        time.sleep(0.1)

    # From Nova 27 a host that has run before wants an identity file. These hosts share a folder.
    (settings.DIR / 'run' / 'compute_id').write_text(uuidutils.generate_uuid())
    for binary in ('nova-conductor', 'nova-scheduler'):
        start_service('controller', binary)
    computes = {host: start_service(host, 'nova-compute') for host in layout.HOSTS}
    host_mapping.discover_hosts(admin)

    application = compute_api()
    application['/lab/restart'] = restarter(computes)
    eventlet.wsgi.server(eventlet.listen((settings.ADDRESS, settings.PORTS['compute']),
                                         reuse_port=False), application, log_output=False)


main()
