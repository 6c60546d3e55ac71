#!/usr/bin/env node
import { Command, InvalidArgumentError, Option } from 'commander';
import { isHeadroomError } from '@/lib/model/errors';
import { readDecimal } from '@/lib/model/numbers';
import { PRIORITIES } from '@/lib/model/vm';
import packageJson from '@/package.json' with { type: 'json' };

/* Each command is loaded only when it runs, so that the quick ones need no database driver. */

function toNumber(text: string): number {
  const value = readDecimal(text);
  if (value === undefined) throw new InvalidArgumentError('It must be a number.');
  return value;
}

function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  headroom ${line}`).join('\n')}`;
}

const JSON_OPTION = ['--json', 'print JSON'] as const;
const DEMO_OPTION = ['--demo', "use the demo's data directory"] as const;

const program = new Command('headroom')
  .description(packageJson.description)
  .version(packageJson.version);

program
  .command('serve')
  .description('run the console (settings: PORT, HEADROOM_DATA_DIR, DATABASE_URL)')
  .option('--demo', 'serve a demo cloud on loopback, with one-click sign-in')
  .action(async (options) => (await import('./serve')).serve(options));

program
  .command('worker')
  .description('run background jobs only, beside servers on the same PostgreSQL')
  .action(async () => (await import('./worker')).worker());

program
  .command('import')
  .description("import a snapshot, or a host's layout and nova.conf")
  .argument('<files...>')
  .option('--cluster <name>', 'the cluster to import into (default: the one a snapshot names)')
  .option('--hosts <names>', 'the hosts that the files describe, such as cmp-[01-20]')
  .option('--memory-mib <size>', "each host's memory, if the files do not say", toNumber)
  .option('--dry-run', 'show the preview and change nothing')
  .option(...DEMO_OPTION)
  .option(...JSON_OPTION)
  .addHelpText(
    'after',
    examples(
      'import cloud.json --dry-run',
      "import caps.xml nova.conf --cluster prod --hosts 'cmp-[01-20]'",
    ),
  )
  .action(async (files, options) => (await import('./transfer')).importCommand(files, options));

program
  .command('export')
  .description('print a cluster as a snapshot')
  .argument('<cluster>')
  .option(...DEMO_OPTION)
  .action(async (cluster, options) => (await import('./transfer')).exportCommand(cluster, options));

program
  .command('inspect')
  .description('show what is read from files, without a database')
  .argument('<files...>')
  .option(...JSON_OPTION)
  .action(async (files, options) => (await import('./inspect')).inspect(files, options));

program
  .command('explain')
  .description('say where a VM would go, or why it does not fit, without a database')
  .argument('<snapshot>')
  .addOption(new Option('--flavor <name>', 'a new VM of this flavor').conflicts('vm'))
  .option('--vm <id or name>', 'a VM of the snapshot, to start or migrate')
  .option('--project <name>', "the new VM's project")
  .option('--group <name>', "the new VM's server group")
  .option('--zone <name>', "the new VM's availability zone")
  .addOption(new Option('--priority <priority>', "the new VM's own priority").choices(PRIORITIES))
  .option(...JSON_OPTION)
  .addHelpText('after', examples('explain cloud.json --flavor c2.16'))
  .action(async (file, options) => (await import('./explain')).explainCommand(file, options));

program
  .command('plan')
  .description('plan migrations for a snapshot, without a database')
  .argument('<snapshot>')
  .addOption(
    new Option('--goal <goal>')
      .choices(['make-room', 'drain', 'defragment', 'consolidate', 'balance'])
      .makeOptionMandatory(),
  )
  .option('--vm <ids...>', 'make-room: the VMs to start (default: all that are on no host)')
  .option(
    '--flavor <name>',
    'the flavor of a new VM to start, of the slots to open, or of the reserve',
  )
  .option('--hosts <names>', 'drain: the hosts to empty, such as cmp-[01-04]')
  .option(
    '--max-moves <count>',
    'defragment, consolidate and balance: the most migrations',
    toNumber,
    50,
  )
  .option('--reserve <count>', 'consolidate: keep room for this many VMs of --flavor', toNumber)
  .addOption(
    new Option('--measure <measure>', "balance: what to even out (default: the policy's)").choices([
      'allocation',
      'cpu-load',
      'vm-count',
    ]),
  )
  .option('--aggregate <name>', 'use only the hosts of this aggregate')
  .option('--trait <name>', 'use only the hosts with this trait')
  .option('--leave-alone <ids...>', 'VMs that must not move, by id or name')
  .option('--avoid <names>', 'hosts that must take no VM')
  .option('--allow-cold', 'also move stopped VMs and VMs with passthrough devices')
  .option('--cloud-chooses', 'rely only on the NUMA node that Nova would choose')
  .option('--seconds <limit>', 'the time limit', toNumber, 5)
  .option('--seed <number>', 'the seed of the search', toNumber, 1)
  .option('--work-limit <units>', 'end the search by work done, to repeat a run exactly', toNumber)
  .option(...JSON_OPTION)
  .addOption(
    new Option('--script', 'print a shell script of openstack commands; implies --cloud-chooses')
      .conflicts('json')
      .implies({ cloudChooses: true }),
  )
  .addHelpText(
    'after',
    examples(
      'plan cloud.json --goal make-room --flavor c2.24',
      'plan cloud.json --goal drain --hosts cmp-01 --script > drain.sh',
      'plan cloud.json --goal defragment --flavor c2.16 --max-moves 10 --leave-alone db-1',
      'plan cloud.json --goal consolidate --reserve 4 --flavor c2.16',
      'plan cloud.json --goal balance --measure vm-count --json',
    ),
  )
  .action(async (file, options) => (await import('./plan')).planCommand(file, options));

program
  .command('capacity')
  .description('count the room left for each flavor of a snapshot, without a database')
  .argument('<snapshot>')
  .option('--hosts', "list each host's ratios too")
  .option(...JSON_OPTION)
  .addHelpText('after', examples('capacity cloud.json --json'))
  .action(async (file, options) => (await import('./capacity')).capacityCommand(file, options));

program
  .command('check')
  .description('list what is wrong in a snapshot, and exit with 2 if any of it is serious')
  .argument('<snapshot>')
  .option('--strict', 'exit with 2 on a warning too')
  .option(...JSON_OPTION)
  .addHelpText('after', examples('check cloud.json'))
  .action(async (file, options) => (await import('./check')).checkCommand(file, options));

program
  .command('calc')
  .description('calculators')
  .command('ratio')
  .description('the global oversubscription ratio of a CPU split, or the split for a ratio')
  .option('--dedicated <cpus>', 'CPUs in cpu_dedicated_set', toNumber)
  .option('--shared <cpus>', 'CPUs in cpu_shared_set', toNumber)
  .option('--total <cpus>', 'CPUs to split', toNumber)
  .option('--global <ratio>', 'the wanted global ratio', toNumber)
  .requiredOption('--ratio <ratio>', 'cpu_allocation_ratio, the extreme ratio', toNumber)
  .option(...JSON_OPTION)
  .addHelpText(
    'after',
    examples(
      'calc ratio --dedicated 12 --shared 2 --ratio 8',
      'calc ratio --total 14 --global 6 --ratio 8',
    ),
  )
  .action(async (options) => (await import('./calc')).calcRatio(options));

// A reader such as `head` may close the pipe early, which is no failure of ours.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

try {
  await program.parseAsync();
} catch (error) {
  if (!isHeadroomError(error)) throw error;
  console.error([`headroom: ${error.message}`, ...error.details].join('\n  '));
  process.exitCode = 1;
}
