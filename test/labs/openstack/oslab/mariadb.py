"""The MariaDB server that holds Nova's databases, so that they have the schema of a real cloud."""
import getpass
import subprocess

from . import settings
from .client import LabError

DATA = settings.DIR / 'db' / 'mariadb'
SOCKET = settings.DIR / 'run' / 'mariadb.socket'
SEEDED_ROWS = settings.DIR / 'db' / 'nova.sql'
DATABASES = ['nova_api', 'nova_cell0', 'nova']
AS_OWNER = ['--no-defaults', f'--socket={SOCKET}', f'--user={getpass.getuser()}']


def _run(command, text=b''):
    result = subprocess.run(command, input=text, capture_output=True, check=False)
    if result.returncode:
        raise LabError(f'{command[0]} failed: {result.stderr.decode(errors="replace")}')
    return result.stdout


def create_files():
    """Tells whether there were none."""
    if DATA.exists():
        return False
    _run(['mariadb-install-db', '--no-defaults', f'--datadir={DATA}', '--skip-test-db',
          '--skip-name-resolve', '--innodb-log-file-size=16M',
          f'--auth-root-socket-user={getpass.getuser()}'])
    return True


def answers():
    asked = subprocess.run(['mariadb', *AS_OWNER, '--execute=SELECT 1'], capture_output=True,
                           check=False)
    return asked.returncode == 0


def fill():
    account = f"nova@'{settings.ADDRESS}'"
    statements = [f'CREATE DATABASE {name} CHARACTER SET utf8mb3;' for name in DATABASES]
    statements.append(f"GRANT ALL ON *.* TO {account} IDENTIFIED BY '{settings.PASSWORD}' "
                      'WITH GRANT OPTION;')
    rows = SEEDED_ROWS.read_bytes() if SEEDED_ROWS.exists() else b''
    _run(['mariadb', *AS_OWNER], '\n'.join(statements).encode() + rows)


def dump():
    return _run(['mariadb-dump', *AS_OWNER, '--single-transaction', '--skip-comments',
                 '--databases', *DATABASES])
