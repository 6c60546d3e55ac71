import { Command } from 'commander';
import packageJson from '@/package.json' with { type: 'json' };
import { EXIT_CODES_HELP } from '../exit-codes';
import { addDataCommands } from './data';
import { addOfflineCommands } from './offline';
import { examples } from './options';
import { addRunningCommands } from './running';

/** Each command's code is loaded only when it runs, so the quick ones need no database driver. */
export function createProgram(): Command {
  const program = new Command('headroom')
    .description(packageJson.description)
    .version(packageJson.version)
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .addHelpText('after', examples('serve --demo', 'help plan'))
    .addHelpText('after', EXIT_CODES_HELP);
  addRunningCommands(program);
  addDataCommands(program);
  addOfflineCommands(program);
  return program;
}
