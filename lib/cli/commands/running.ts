import type { Command } from 'commander';
import { examples, JSON_OPTION } from './options';

const SETTINGS_HELP = `
Settings, from the environment (docs/running.md has them all):
  PORT, HEADROOM_HOST   where serve listens (default: 127.0.0.1:3000)
  HEADROOM_DATA_DIR     the folder of the embedded database
  DATABASE_URL          PostgreSQL in its place, which a worker needs
  HEADROOM_SECRET_KEY   encrypts credentials; the same for every process`;

export function addRunningCommands(program: Command): void {
  program.commandsGroup('Running the console:');

  program
    .command('serve')
    .description('run the console and its background jobs')
    .option('--demo', 'serve a demo cloud on loopback, with one-click sign-in')
    .addHelpText('after', SETTINGS_HELP)
    .addHelpText('after', examples('serve', 'serve --demo'))
    .action(async (options) => (await import('../serve')).serve(options));

  program
    .command('worker')
    .description('run background jobs only, beside servers on the same PostgreSQL')
    .addHelpText('after', SETTINGS_HELP)
    .addHelpText('after', examples('worker'))
    .action(async () => (await import('../worker')).worker());

  program
    .command('create-admin')
    .description('create the first administrator, and print their API key')
    .argument('<email>')
    .option('--name <name>', 'what they are called (default: the address)')
    .option('--password-stdin', 'read the password from standard input, instead of making one')
    .option(...JSON_OPTION)
    .addHelpText('after', examples('create-admin admin@example.org --json'))
    .action(async (email, options) =>
      (await import('../administrators')).createAdmin(email, options),
    );

  program
    .command('reset-password')
    .description('give an administrator a new password, and print it')
    .argument('<email>')
    .option('--password-stdin', 'read the password from standard input instead')
    .option(...JSON_OPTION)
    .addHelpText(
      'after',
      examples(
        'reset-password ada@example.org',
        'reset-password ada@example.org --password-stdin < password.txt',
      ),
    )
    .action(async (email, options) =>
      (await import('../administrators')).resetPassword(email, options),
    );
}
