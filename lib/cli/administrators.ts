import { randomBytes } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { conflict, invalid, parseInput } from '@/lib/model/errors';
import { count } from '@/lib/model/words';
import { COMMAND_LINE } from '@/lib/services/access';
import {
  createFirstAdminWithKey,
  issueSetupToken,
  needsAdmin,
} from '@/lib/services/people/first-admin';
import { newUserSchema } from '@/lib/services/people/passwords';
import { recoverAdmin } from '@/lib/services/people/reset-password';
import { printJson } from './io';
import { loadSettings, requireDatabase, withRuntime } from './open-runtime';

interface Options {
  passwordStdin?: boolean;
  json?: boolean;
}

export async function resetPassword(
  email: string,
  { passwordStdin, json }: Options,
): Promise<void> {
  const settings = loadSettings(false);
  requireDatabase(settings);
  const { password, generated } = await choosePassword(passwordStdin);
  const revokedKeys = await withRuntime(settings, () =>
    recoverAdmin(COMMAND_LINE, email, password),
  );

  if (json) return printJson({ email, password: generated, revokedKeys });
  console.log(`${email} has a new password, and has been signed out everywhere.`);
  if (revokedKeys > 0) console.log(`Revoked their ${count(revokedKeys, 'API key')}.`);
  if (generated)
    console.log(`Sign in with this one, then change it under Account:\n  ${generated}`);
}

export async function createAdmin(
  email: string,
  { name = email, passwordStdin, json }: Options & { name?: string },
): Promise<void> {
  const { password, generated } = await choosePassword(passwordStdin);
  // Before the token, which would replace the one that a running server has printed.
  const user = parseInput(newUserSchema, { name, email, password });
  const { key } = await withRuntime(loadSettings(false), async () => {
    if (!(await needsAdmin()))
      throw conflict('There is an administrator already, who can create others.');
    return createFirstAdminWithKey(await issueSetupToken(), user);
  });

  if (json) return printJson({ email: user.email, password: generated, key });
  console.log(`${user.email} is the first administrator. Their API key is:\n  ${key}`);
  if (generated) console.log(`Their password is:\n  ${generated}`);
}

/** A password is never an argument, which `ps` and the shell's history would show. */
async function choosePassword(isOnStdin = false) {
  const generated = isOnStdin ? undefined : randomBytes(18).toString('base64url');
  return { generated, password: generated ?? (await readPassword()) };
}

async function readPassword(): Promise<string> {
  if (process.stdin.isTTY)
    throw invalid(
      '--password-stdin needs a pipe or a file, since a terminal would show the password.',
    );
  return (await text(process.stdin)).replace(/\r?\n$/, '');
}
