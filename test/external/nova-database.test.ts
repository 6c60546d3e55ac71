import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { countSlots } from '@/lib/capacity/slot-counter';
import { readDatabase } from '@/lib/drivers/openstack/database';
import { grantStatements, queryScript } from '@/lib/formats/nova-database/query';
import { sriovPortOn } from '@/lib/model/devices';
import { findViolations } from '@/lib/scheduler/violations';
import { flavor, vm } from '../builders';
import { privateAuthority } from '../certificates';
import { named, stateFrom } from '../drivers';
import { outline } from '../import-outline';
import { startMariadb } from '../mariadb';
import { useLab } from '../openstack-tapes';
import { booter, otherClient } from '../openstack-tapes/actors';

/* A real MariaDB holds the rows that the lab's Nova 31 wrote while the tape was recorded. */

const ROWS = join(import.meta.dirname, '../openstack-tapes/database.sql.gz');
const LAB = join(import.meta.dirname, '../labs/openstack/lab-31');
const ACCOUNT = "'headroom'@'%'";
const PASSWORD = 'reader-password';

const lab = await useLab('database');
const nova = otherClient(lab);
const seeded = await lab.connect().read(null);
const boot = booter(lab, nova, seeded);
const newPort = {
  network_id: lab.access.network,
  tenant_id: named(seeded.projects, 'admin').cloudId,
  'binding:vnic_type': 'direct',
};
const { port } = await nova.send('POST', '/v2.0/ports', { port: newPort }, 'network');
await boot('near-gpu', 'gpu.near', { host: 'cmp-01' });
await boot('router', 'gp.small', { host: 'cmp-02', networks: [{ port: port.id }] });
await boot('zoned', 'gp.large', { image: 'img-numa2', availability_zone: 'az-a' });
if (process.env.HEADROOM_RECORD_LAB) {
  const dump = execFileSync(LAB, ['dump'], { maxBuffer: 2 ** 28 });
  writeFileSync(ROWS, gzipSync(dump));
}

const authority = privateAuthority();
const mariadb = await startMariadb(authority.issue('127.0.0.1'));
afterAll(mariadb.stop);
mariadb.run(gunzipSync(readFileSync(ROWS)));
const GRANTS = grantStatements('nova_api', ['nova'], ACCOUNT);
mariadb.run([`CREATE USER ${ACCOUNT} IDENTIFIED BY '${PASSWORD}';`, ...GRANTS].join('\n'));

function account({ host = '127.0.0.1', ...changes } = {}) {
  const at = (name) => ({ host, port: mariadb.port, name });
  const login = { user: 'headroom', password: PASSWORD, usesTls: true };
  return { api: at('nova_api'), cells: [at('nova')], ...login, ...changes };
}

const read = (changes) => lab.connect({ database: account(changes), ca: authority.pem }).read(null);
const asReader = (sql, flags = []) =>
  mariadb.run(sql, ['--user=headroom', `--password=${PASSWORD}`, ...flags]);
const withoutDatabase = await lab.connect().read(null);
const picture = await read();
const state = stateFrom(picture, 'openstack');

/** Changes a text in the row of cmp-01, for one test. */
function alterTopology(from, to) {
  const replace = (a, b) =>
    `UPDATE nova.compute_nodes SET numa_topology = REPLACE(numa_topology, '${a}', '${b}') WHERE host = 'cmp-01';`;
  mariadb.run(replace(from, to));
  onTestFinished(() => mariadb.run(replace(to, from)));
}

describe('with an account', () => {
  test("every host's layout is known, and no VM breaks a rule", () => {
    expect(withoutDatabase.hosts.map(({ known }) => known)).not.toContain('all');
    expect(picture.hosts.map(({ known, lacksNuma }) => (lacksNuma ? 'none' : known))).toEqual([
      ...Array(5).fill('all'),
      'none',
    ]);
    expect(named(picture.hosts, 'cmp-01')).toMatchObject({
      dedicatedSet: '3-7,11-15,19-23,27-31',
      sharedSet: '1-2,9-10,17-18,25-26',
      novaCell: expect.any(String),
    });
    expect([picture.notes, findViolations(state)]).toEqual([[], []]);
  });

  test("it tells what the API hides: an emulator thread's CPU, and who has which device", () => {
    expect(named(picture.vms, 'probe-1').placement.cells[0].emulatorCpu).toBeTypeOf('number');
    expect(Object.values(named(picture.vms, 'near-gpu').placement.devices)).toEqual([1]);
    expect(named(picture.vms, 'zoned')).toMatchObject({
      zone: 'az-a',
      imageProperties: { hw_numa_nodes: '2' },
    });
    const withPort = vm('new', flavor(1), { pciRequests: [sriovPortOn('physnet1')] });
    expect(countSlots(state, withPort)).toBe(3);
  });

  test('a host on which Nova counts more than its servers hold is promised no NUMA fit', async () => {
    alterTopology('"memory_usage": ', '"memory_usage": 987');
    const { hosts } = await read();
    expect(hosts.filter(({ assumed }) => assumed).map(({ name }) => name)).toEqual(['cmp-01']);
  });

  test('an unknown version of an object is refused by name, and the sync goes on', async () => {
    alterTopology('"nova_object.version": "1.2"', '"nova_object.version": "1.77"');
    const { hosts, notes } = await read();
    expect(notes.join()).toMatch(/NUMA\w+ is version 1\.77, and Headroom reads up to 1\.2/);
    expect(hosts).toEqual(withoutDatabase.hosts);
  });

  test.each([
    ['an authority that nobody named', account(), null, 'cannot be verified'],
    [
      'a certificate for another name',
      account({ host: 'localhost' }),
      authority.pem,
      'cannot be verified',
    ],
    ['a wrong password', account({ password: 'wrong' }), authority.pem, 'refuses the login'],
    [
      'a database without GRANT lines',
      account({ cells: [{ ...account().api, name: 'nova_cell0' }] }),
      authority.pem,
      'GRANT lines',
    ],
  ])('%s is refused', async (_, access, ca, words) => {
    await expect(readDatabase(access, ca)).rejects.toThrow(words);
  });
});

describe("the manual's GRANT lines", () => {
  test('are those that the statements need', () => {
    const manual = readFileSync('docs/clouds.md', 'utf8');
    expect(GRANTS.filter((line) => !manual.includes(line))).toEqual([]);
  });

  test.each([
    'SELECT user_data FROM nova.instances',
    'SELECT database_connection FROM nova_api.cell_mappings',
    'SELECT transport_url FROM nova_api.cell_mappings',
    "UPDATE nova.instances SET host = 'x'",
  ])('do not allow %s', (statement) => {
    expect(() => asReader(statement)).toThrow('denied');
  });
});

describe("the query's output as a file", () => {
  const before = stateFrom(withoutDatabase, 'openstack').toSnapshot();
  const output = (flags) => asReader(queryScript('nova_api', ['nova']), flags);
  const imported = (text) => outline([{ name: 'rows.txt', bytes: Buffer.from(text) }], before);
  const factsOf = ({ hosts, vms }) => [
    hosts.map(({ spec }) => [spec.cells, spec.dedicatedSet, spec.pciPools, spec.novaCell]),
    [...vms.values()].map(({ placement, zone }) => [placement, zone]),
  ];

  test.each([[[]], [['--raw', '--skip-column-names']], [['--table']]])(
    'gives the same as the account, from a client with %j',
    async (flags) => {
      expect(factsOf((await imported(output(flags))).state)).toEqual(factsOf(state));
    },
  );

  test('is refused if it was cut short', async () => {
    const text = output().split('\n').slice(0, -5).join('\n');
    await expect(imported(text)).rejects.toThrow('cut short');
  });
});
