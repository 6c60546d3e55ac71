"""Becomes the MariaDB server."""
import getpass
import os

from . import mariadb, settings

os.execv('/usr/sbin/mariadbd', [
    'mariadbd', '--no-defaults', f'--datadir={mariadb.DATA}', f'--socket={mariadb.SOCKET}',
    f'--bind-address={settings.ADDRESS}', f'--port={settings.MARIADB_PORT}',
    f'--user={getpass.getuser()}', f'--tmpdir={settings.DIR / "run"}', '--skip-name-resolve',
    '--innodb-log-file-size=16M', '--innodb-flush-log-at-trx-commit=0', '--debug-no-sync'])
