import { expect, test } from 'vitest';
import { describeUnknownSettings, readSettings } from './settings';

test.each([
  ['PORT', '70000'],
  ['HEADROOM_HOST', '0.0.0.0:3000'],
  ['HEADROOM_URL', 'headroom.example'],
  ['HEADROOM_LOG_LEVEL', 'loud'],
  ['HEADROOM_SECRET_KEY', 'hunter2'],
  ['HEADROOM_SMTP_URL', 'http://user:hunter2@mail.example'],
  ['DATABASE_URL', 'mysql://user:hunter2@db.example'],
])('a wrong %s names itself, and not its value', (name, value) => {
  const read = () => readSettings({ [name]: value }, false);
  expect(read).toThrow(new RegExp(`^${name}: `));
  expect(read).not.toThrow('hunter2');
});

test.each([
  ['HEADROOM_DATADIR', ' Did you mean HEADROOM_DATA_DIR?'],
  ['HEADROOM_PORT', ' Did you mean PORT?'],
  ['HEADROOM_DATABASE_URL', ' Did you mean DATABASE_URL?'],
  ['HEADROOM_OIDC_CLIENTID', ' Did you mean HEADROOM_OIDC_CLIENT_ID?'],
  ['HEADROOM_COLOUR', ''],
])('%s gets a hint', (name, hint) => {
  const others = { HEADROOM_URL: 'x', HEADROOM_TEST_IMAGE: 'x', HOME: 'x' };
  expect(describeUnknownSettings({ ...others, [name]: 'x' })).toEqual([
    `${name} is not a setting, and is ignored.${hint}`,
  ]);
});
