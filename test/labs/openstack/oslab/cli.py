"""usage: lab COMMAND

  install      install Debian's packages (needs root or sudo)
  up           start the lab, seed it if it is new, and return when it is ready
  down         stop it; its state stays
  status       say what is running; exit 0 only if the lab is ready
  reset        start it again from the state it had just after seeding
  wipe         stop it and delete its state
  check        create, pin, migrate, abort and delete a server, checking each step
  dump         print Nova's databases as SQL
"""
import contextlib
import fcntl
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

from . import layout, mariadb, seed, settings
from .client import Client, LabError, answers, wait_for
from .settings import DIR

PYTHON = '/usr/bin/python3'
PACKAGES = ['python3-keystone', 'python3-placement', 'python3-nova', 'python3-pymysql',
            'mariadb-server-core', 'mariadb-client']
# process -> the APIs it serves
PROCESSES = {'nova': ['compute'], 'placement': ['placement'], 'keystone': ['identity'],
             'standins': ['image', 'network'], 'mariadb': []}


def installed():
    result = subprocess.run(['dpkg-query', '-W', '-f=${db:Status-Status}\n', *PACKAGES],
                            capture_output=True, text=True, check=False)
    return result.stdout.split() == ['installed'] * len(PACKAGES)


def install():
    if not installed():
        apt = ['env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-o', 'DPkg::Lock::Timeout=600']
        if os.geteuid():
            apt.insert(0, 'sudo')
        for arguments in (['update'], ['install', '-y', '--no-install-recommends', *PACKAGES]):
            if subprocess.run(apt + arguments, check=False).returncode:
                raise LabError(f'apt-get {arguments[0]} failed')
    print('The packages are installed.')


def start_time(pid):
    """Tells a process from a later one with the same id. None if it has ended."""
    try:
        fields = Path(f'/proc/{pid}/stat').read_text().rpartition(')')[2].split()
    except OSError:
        return None
    boot = Path('/proc/sys/kernel/random/boot_id').read_text().strip()
    return None if fields[0] == 'Z' else f'{boot}/{fields[19]}'


def pid_of(name):
    try:
        pid, started = (DIR / 'run' / f'{name}.pid').read_text().split()
    except (OSError, ValueError):
        return None
    return int(pid) if start_time(pid) == started else None


def launch(name, *arguments):
    with open(DIR / 'log' / f'{name}.log', 'a') as log:
        process = subprocess.Popen(
            [PYTHON, '-B', '-m', f'oslab.run_{name}', *arguments], cwd=DIR / 'run',
            env=settings.child_environment(), stdin=subprocess.DEVNULL, stdout=log, stderr=log,
            start_new_session=True)
    (DIR / 'run' / f'{name}.pid').write_text(f'{process.pid} {start_time(process.pid)}')
    return process


def died(name):
    log = DIR / 'log' / f'{name}.log'
    tail = '\n'.join(log.read_text(errors='replace').splitlines()[-15:])
    return LabError(f'{name} stopped. The end of {log}:\n{tail}')


def await_process(name):
    def probe():
        if not pid_of(name):
            raise died(name)
        return all(map(answers, PROCESSES[name]))
    wait_for(name, probe, 300)


def stop():
    for name in PROCESSES:
        for how in (signal.SIGTERM, signal.SIGKILL):
            if pid := pid_of(name):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, how)
            deadline = time.monotonic() + 10
            while pid_of(name) and time.monotonic() < deadline:
                time.sleep(0.05)


def ready():
    return (settings.SEEDED.exists() and all(map(pid_of, PROCESSES))
            and all(map(answers, settings.PORTS)))


def require_free_ports():
    for port in (*settings.PORTS.values(), settings.MARIADB_PORT):
        with socket.socket() as trial:
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                trial.bind((settings.ADDRESS, port))
            except OSError:
                raise LabError(f'port {port} is taken; choose other ports with LAB_PORT') from None


def remove(*names):
    for name in names:
        shutil.rmtree(DIR / name, ignore_errors=True)


def hosts_are_up():
    services = Client().nova('GET', '/os-services?binary=nova-compute')['services']
    return sum(s['state'] == 'up' or s['forced_down'] for s in services) == len(layout.HOSTS)


def start():
    if not installed():
        raise LabError('the packages are missing; run `lab install`')
    require_free_ports()
    fresh = not settings.SEEDED.exists()
    remove('run', *(['db', 'db-seeded'] if fresh else []))
    for name in ('db', 'log', 'run'):
        (DIR / name).mkdir(exist_ok=True)
    settings.PORT_FILE.write_text(str(settings.BASE_PORT))
    settings.write_service_files()
    settings.write_client_files()
    try:
        is_empty = mariadb.create_files()
        for name in ('mariadb', 'placement', 'standins'):
            launch(name)
        wait_for('MariaDB', mariadb.answers)
        if is_empty:
            mariadb.fill()
        launch('nova')
        if fresh and launch('keystone', 'init').wait():
            raise died('keystone')
        launch('keystone')
        for name in ('keystone', 'placement', 'standins'):
            await_process(name)
        if fresh:
            seed.identity()
        (DIR / 'run' / 'nova-may-start').touch()
        await_process('nova')
        wait_for('the compute services to report', hosts_are_up)
        if fresh:
            seed.cloud()
            keep_seeded_copy()
    except BaseException:
        stop()
        raise


def keep_seeded_copy():
    copy = DIR / 'db-seeded'
    shutil.copytree(DIR / 'db', copy, ignore=shutil.ignore_patterns('*.sqlite*', 'mariadb'))
    (copy / mariadb.SEEDED_ROWS.name).write_bytes(mariadb.dump())
    for path in (DIR / 'db').glob('*.sqlite'):
        with contextlib.closing(sqlite3.connect(path)) as live, \
                contextlib.closing(sqlite3.connect(copy / path.name)) as kept:
            live.backup(kept)
    (copy / settings.SEEDED.name).touch()
    settings.SEEDED.touch()


@contextlib.contextmanager
def own_folder():
    """Holds LAB_DIR for one command, and refuses a folder that is not the lab's."""
    DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle = os.open(DIR, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        if DIR.stat().st_uid != os.geteuid():
            raise LabError(f'{DIR} belongs to another user')
        if not settings.PORT_FILE.exists() and any(DIR.iterdir()):
            raise LabError(f'{DIR} holds other files; set LAB_DIR to a new or empty folder')
        yield
    finally:
        os.close(handle)


def up(from_seed=False):
    began = time.monotonic()
    with own_folder():
        if settings.SEEDED.exists() and int(settings.PORT_FILE.read_text()) != settings.BASE_PORT:
            raise LabError(f'this lab was made with LAB_PORT={settings.PORT_FILE.read_text()}; '
                           'run `lab wipe` to change it')
        if from_seed or not ready():
            stop()
            if from_seed and settings.SEEDED.exists():
                remove('db')
                shutil.copytree(DIR / 'db-seeded', DIR / 'db')
            start()
    print(f'The lab is ready ({time.monotonic() - began:.0f} s).\n'
          f'  auth URL     {settings.URLS["identity"]}\n'
          f'  login        admin / {settings.PASSWORD}, project admin, domain Default\n'
          f'  clouds.yaml  {DIR}/clouds.yaml ({", ".join(settings.CLOUDS)})\n'
          f'  openrc       {DIR}/openrc\n'
          f'  logs         {DIR}/log')


def down(wipe=False):
    if DIR.exists():
        with own_folder():
            stop()
            if wipe:
                remove('db', 'db-seeded', 'etc', 'log', 'run')
                for path in (DIR / 'clouds.yaml', DIR / 'openrc', settings.PORT_FILE):
                    path.unlink(missing_ok=True)
    print('The lab is down' + (' and its state is deleted.' if wipe else '.'))


def status():
    for name, kinds in PROCESSES.items():
        pid = pid_of(name)
        for kind in kinds:
            state = 'down' if not pid else f'{"up" if answers(kind) else "starting"} (pid {pid})'
            print(f'{kind:10} {settings.URLS[kind]:30} {state}')
    print(f'state in {DIR}')
    return 0 if ready() else 3


def require_ready():
    if not ready():
        raise LabError('the lab is not up; run `lab up`')


def check():
    require_ready()
    from .check import run
    run()


def dump():
    require_ready()
    sys.stdout.buffer.write(mariadb.dump())


def main(arguments):
    commands = {('install', 0): install, ('up', 0): up, ('down', 0): down, ('status', 0): status,
                ('reset', 0): lambda: up(from_seed=True), ('wipe', 0): lambda: down(wipe=True),
                ('check', 0): check, ('dump', 0): dump}
    command = arguments and commands.get((arguments[0], len(arguments) - 1))
    if not command:
        print(__doc__, end='')
        return 0 if arguments in (['-h'], ['--help']) else 2
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # a stopped `up` stops its children
    try:
        return command(*arguments[1:])
    except (LabError, OSError) as error:
        print(f'lab: {error}', file=sys.stderr)
        return 1
