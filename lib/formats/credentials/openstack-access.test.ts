import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { attempt } from '@/lib/model/errors';
import { readOpenstackAccess } from './openstack-access';

const CLOUDS = `# Two ways into one cloud.
clouds:
  prod: &prod
    auth:
      auth_url: https://keystone.example:5000/v3
      username: ops
      password: 007
      project_name: admin
      user_domain_name: Staff
      project_domain_id: default
    region_name: North
    interface: internal
    cacert: /etc/ssl/private-ca.pem
  south:
    <<: *prod
    region_name: South
  robot:
    auth_type: v3applicationcredential
    regions: [West, East]
    auth:
      auth_url: https://keystone.example:5000
      application_credential_id: "4f2a"
      application_credential_secret: "s3cret"
`;

/** The statements of a file from Horizon's "Download OpenStack RC File". */
const HORIZON = `#!/usr/bin/env bash
# Don't edit by hand.
export OS_AUTH_URL=https://keystone.example:5000
export OS_PROJECT_ID=9934793a
export OS_PROJECT_NAME="admin"
export OS_USER_DOMAIN_NAME="Default"
if [ -z "$OS_USER_DOMAIN_NAME" ]; then unset OS_USER_DOMAIN_NAME; fi
export OS_PROJECT_DOMAIN_ID="default"
if [ -z "$OS_PROJECT_DOMAIN_ID" ]; then unset OS_PROJECT_DOMAIN_ID; fi
unset OS_TENANT_ID
export OS_USERNAME="ops"
echo "Please enter your OpenStack Password for project $OS_PROJECT_NAME as user $OS_USERNAME: "
read -sr OS_PASSWORD_INPUT
export OS_PASSWORD=$OS_PASSWORD_INPUT
export OS_REGION_NAME=""
if [ -z "$OS_REGION_NAME" ]; then unset OS_REGION_NAME; fi
export OS_INTERFACE=public
export OS_IDENTITY_API_VERSION=3
`;

const openrc = (...lines) =>
  ['export OS_AUTH_URL=https://k.example OS_USERNAME=ops OS_PROJECT_NAME=admin', ...lines].join(
    '\n',
  );
const cloudsYaml = (...lines) =>
  [
    'clouds:',
    ' one:',
    '  auth:',
    '   auth_url: https://k.example',
    '   username: ops',
    '   project_name: admin',
    ...lines,
  ].join('\n');
const passwordIn = (text) => readOpenstackAccess(text).login.password;
const errorIn = (text, options?) => attempt(() => readOpenstackAccess(text, options)).error;

describe('clouds.yaml', () => {
  it('reads a password login, and opens no path', () => {
    expect(readOpenstackAccess(CLOUDS, { cloud: 'south' })).toMatchObject({
      url: 'https://keystone.example:5000/v3',
      login: {
        method: 'password',
        user: { name: 'ops', domain: { name: 'Staff' } },
        password: '007',
        project: { name: 'admin', domain: { id: 'default' } },
      },
      region: 'South',
      interface: 'internal',
      ca: null,
    });
  });

  it('reads an application credential', () => {
    expect(readOpenstackAccess(CLOUDS, { cloud: 'robot' })).toMatchObject({
      login: { method: 'application-credential', credential: { id: '4f2a' }, secret: 's3cret' },
      region: 'West',
    });
  });

  it('asks which cloud is meant', () => {
    expect(errorIn(CLOUDS)).toMatchObject({
      field: 'cloud',
      message: 'Choose a cloud. It lists prod, south and robot.',
    });
    expect(errorIn(CLOUDS, { cloud: 'constructor' }).message).toContain(
      'no cloud named constructor',
    );
  });

  it.each([
    ['with a byte order mark and CRLF', `\uFEFF${CLOUDS.replaceAll('\n', '\r\n')}`],
    ['under a prompt', `ops@ctl:~$ cat clouds.yaml\n${CLOUDS}ops@ctl:~$ `],
    ['as JSON', JSON.stringify(parse(CLOUDS, { schema: 'failsafe', merge: true }))],
    ['indented as a whole', CLOUDS.replace(/^/gm, '    ')],
  ])('reads it %s', (_form, text) => {
    expect(readOpenstackAccess(text, { cloud: 'prod' })).toEqual(
      readOpenstackAccess(CLOUDS, { cloud: 'prod' }),
    );
  });
});

describe('openrc', () => {
  it("asks for the password that Horizon's file prompts for", () => {
    expect(errorIn(HORIZON)).toMatchObject({ field: 'password' });
    expect(readOpenstackAccess(HORIZON, { password: 'typed' })).toMatchObject({
      login: {
        user: { name: 'ops', domain: { name: 'Default' } },
        project: { id: '9934793a' },
        password: 'typed',
      },
      region: null,
    });
  });

  it.each([
    ['export OS_PASSWORD=a#b # not this', 'a#b'],
    [`export OS_PASSWORD='it'\\''s $5'`, "it's $5"],
    ['export OS_PASSWORD="a\\$b\\c\\"d"', 'a$b\\c"d'],
    ['PW=one; OS_PASSWORD="$PW-two"', 'one-two'],
    [`export OS_PASSWORD=\${OS_PASSWORD:-fallback}`, 'fallback'],
    ['export OS_PASSWORD=first\nexport \\\n  OS_PASSWORD=second', 'second'],
    [
      'for key in $( set | awk \'{FS="="} /^OS_/ {print $1}\' ); do unset $key ; done\nOS_PASSWORD=x',
      'x',
    ],
  ])('reads %s', (line, password) => {
    expect(passwordIn(openrc(line))).toBe(password);
  });

  it.each([
    'export OS_PASSWORD=$(pass show cloud)',
    'export OS_PASSWORD="`cat secret`"',
    'export OS_PASSWORD=ab$cd',
    'if true; then export OS_PASSWORD=maybe; fi',
    'OS_PASSWORD=a\ncase $1 in b) export OS_PASSWORD=b;; esac',
    'later() {\nexport OS_PASSWORD=maybe\n}',
    'test -f x && export OS_PASSWORD=maybe',
    'export OS_PASSWORD=x\nunset OS_PASSWORD',
  ])('does not guess the password in %s', (line) => {
    expect(errorIn(openrc(line))).toMatchObject({ field: 'password' });
  });
});

describe('refusals', () => {
  it.each(
    [
      [
        cloudsYaml('   password: hunter2', '  verify: false'),
        'always checks certificates. Remove verify',
      ],
      [openrc('OS_PASSWORD=hunter2 OS_INSECURE=true'), 'Remove OS_INSECURE'],
      [cloudsYaml('   password: "hunter2'), 'line 7: this is not valid YAML'],
      [cloudsYaml('   password: !hunter2 x'), 'line 7: this is not valid YAML'],
      [cloudsYaml('   password: *hunter2'), 'Put quotes around'],
      [cloudsYaml('   password: hunter2', '   password: hunter2'), 'line 8: a key is given twice'],
      [openrc('export OS_PASSWORD="hunter2'), 'line 2: a quote is never closed'],
      [
        openrc('OS_PASSWORD=hunter2 OS_AUTH_TYPE=v3oidcpassword'),
        'Create an application credential',
      ],
      [
        openrc('OS_PASSWORD=hunter2 OS_REGION_NAME=$(cat region)'),
        'OS_REGION_NAME comes from a command',
      ],
      [openrc('OS_PASSWORD=hunter2 OS_AUTH_URL=ftp://hunter2'), 'http or https'],
      [openrc('export OS_PASSWORD=my hunter2'), 'OS_PASSWORD has a space'],
      ['hunter2', 'There is no auth_url'],
      ['clouds:', 'lists no cloud'],
      ['hunter2'.repeat(100_000), 'too long'],
    ].map(([text, message]) => ({ text, message })),
  )('says "$message", and no secret', ({ text, message }) => {
    expect(errorIn(text).message).toContain(message);
    expect(errorIn(text).message).not.toContain('hunter2');
  });
});

describe('settings that Headroom cannot follow', () => {
  const yamlWith = (...lines) => cloudsYaml('   password: x', ...lines.map((line) => `  ${line}`));

  it.each([
    'cert',
    'key',
    'profile',
    'system_scope',
    'trust_id',
    'compute_endpoint_override',
    'placement_endpoint_override',
    'identity_endpoint_override',
    'image_endpoint',
    'network_service_type',
    'compute_service_name',
    'compute_interface',
    'placement_endpoint_type',
    'network_region_name',
  ])('refuses %s by name, and does not repeat its value', (name) => {
    const variable = `OS_${name.toUpperCase()}`;
    for (const [text, key] of [
      [yamlWith(`${name}: hunter2`), name],
      [openrc(`OS_PASSWORD=x ${variable}=hunter2`), variable],
      [openrc(`OS_PASSWORD=x ${variable}=$(cat hunter2)`), variable],
    ]) {
      expect(errorIn(text).message).toContain(`Remove ${key}.`);
      expect(errorIn(text).message).not.toContain('hunter2');
    }
  });

  it('names them all at once, as the file spells them', () => {
    expect(errorIn(yamlWith('cert: a', 'key: b', 'compute-endpoint-override: c')).message).toBe(
      'Headroom cannot present a client certificate. Remove cert, key. ' +
        "Headroom takes each service's address from Keystone's catalog. Remove compute-endpoint-override.",
    );
  });

  it.each([
    'cert: ""',
    'baremetal_endpoint_override: https://ironic.example',
    'identity_endpoint_override: https://k.example/v3/',
    'identity_interface: admin',
    'compute_interface: publicURL',
    'compute_service_type: compute',
    'compute_region_name: North',
    'compute_api_version: 2.79',
  ])('accepts %s, which changes nothing', (line) => {
    expect(readOpenstackAccess(yamlWith('region_name: North', line))).toEqual(
      readOpenstackAccess(yamlWith('region_name: North')),
    );
  });

  it("reads the values of the file's region, and of no other", () => {
    const regions = [
      'regions:',
      '- {name: West, values: {cert: a}}',
      '- {name: East, values: {interface: internal, auth: {auth_url: "https://east.example"}}}',
    ];
    expect(errorIn(yamlWith(...regions)).message).toContain('Remove cert.');
    expect(readOpenstackAccess(yamlWith('region_name: East', ...regions))).toMatchObject({
      url: 'https://east.example',
      interface: 'internal',
    });
  });

  it('takes auth_plugin for the older name of auth_type', () => {
    expect(passwordIn(openrc('OS_PASSWORD=x OS_AUTH_PLUGIN=password'))).toBe('x');
    expect(errorIn(openrc('OS_PASSWORD=x OS_AUTH_PLUGIN=v3oidcpassword')).message).toContain(
      'another way',
    );
  });
});

describe('properties', () => {
  const settings = { seed: 5, numRuns: 500 };
  const symbol = fc.constantFrom(...' \'"\\$`#;&|(){}*!:=-~é😀a0');
  const passwords = fc.oneof(
    fc.string({ unit: symbol, minLength: 1 }),
    fc.constantFrom('null', '~', 'true', '1e3', 'a,clouds: b'),
  );

  it('gives back any password that is properly quoted', () => {
    fc.assert(
      fc.property(passwords, (password) => {
        const forms = [
          `'${password.replaceAll("'", "'\\''")}'`,
          `"${password.replace(/["\\$`]/g, '\\$&')}"`,
          password.replace(/[^\w]/gu, '\\$&'),
        ];
        for (const form of forms)
          expect(passwordIn(openrc(`export OS_PASSWORD=${form}`))).toBe(password);
        const auth = { auth_url: 'https://k.example', username: 'ops', project_id: 'p', password };
        expect(passwordIn(stringify({ clouds: { one: { auth } } }))).toBe(password);
      }),
      settings,
    );
  });

  it('reads or refuses any damaged file, and never repeats its secret', () => {
    const files = [
      cloudsYaml('   password: hunter2'),
      openrc('export OS_PASSWORD=hunter2'),
      HORIZON,
    ];
    const damage = fc.string({ unit: fc.oneof(symbol, fc.constantFrom(...'\n\t[]<>%@,?\0')) });
    fc.assert(
      fc.property(
        fc.constantFrom(...files),
        fc.nat(),
        fc.nat(20),
        damage,
        (file, at, cut, text) => {
          const start = at % file.length;
          const damaged = file.slice(0, start) + text + file.slice(start + cut);
          expect(errorIn(damaged)?.message ?? '').not.toContain('hunter2');
        },
      ),
      { ...settings, numRuns: 3000 },
    );
  });
});
