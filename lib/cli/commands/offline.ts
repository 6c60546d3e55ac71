import { type Command, Option } from 'commander';
import { PRIORITIES } from '@/lib/model/vm';
import { EXIT } from '../exit-codes';
import { examples, JSON_OPTION, toNumber } from './options';

export function addOfflineCommands(program: Command): void {
  program.commandsGroup('On files, without a database:');

  program
    .command('inspect')
    .description('show what is read from files')
    .argument('<files...>')
    .option(...JSON_OPTION)
    .addHelpText('after', examples('inspect caps.xml nova.conf', 'inspect hosts.tar.gz --json'))
    .action(async (files, options) => (await import('../inspect')).inspect(files, options));

  program
    .command('explain')
    .description('say where a VM would go, or why it does not fit')
    .argument('<snapshot>')
    .addOption(new Option('--flavor <name>', 'a new VM of this flavor').conflicts('vm'))
    .option('--vm <id or name>', 'a VM of the snapshot, to start or migrate')
    .option('--project <name>', "the new VM's project")
    .option('--group <name>', "the new VM's server group")
    .option('--zone <name>', "the new VM's availability zone")
    .addOption(new Option('--priority <priority>', "the new VM's own priority").choices(PRIORITIES))
    .option('--strict', `exit with ${EXIT.noAnswer} if it does not fit`)
    .option(...JSON_OPTION)
    .addHelpText(
      'after',
      examples('explain cloud.json --flavor c2.16', 'explain cloud.json --vm db-1 --json'),
    )
    .action(async (file, options) => (await import('../explain')).explainCommand(file, options));

  program
    .command('plan')
    .description('plan migrations for a snapshot')
    .argument('<snapshot>')
    .addOption(
      new Option('--goal <goal>', 'what the plan is for')
        .choices(['make-room', 'drain', 'defragment', 'consolidate', 'balance', 'rolling'])
        .makeOptionMandatory(),
    )
    .option('--vm <ids...>', 'make-room: the VMs to start (default: all that are on no host)')
    .option(
      '--flavor <name>',
      'the flavor of a new VM to start, of the slots to open, or of the reserve',
    )
    .option(
      '--hosts <names>',
      'drain and rolling: the hosts to empty, such as cmp-[01-04] or @aggregate',
    )
    .option('--max-hosts-out <count>', 'rolling: the most hosts in a wave (default: 1)', toNumber)
    .option('--max-hosts-out-per-zone <count>', 'rolling: the most of them in one zone', toNumber)
    .option('--cold <ids...>', 'rolling: VMs that may move cold, by id or name')
    .option('--stop <ids...>', "rolling: VMs that are stopped for their host's turn, by id or name")
    .option(
      '--max-moves <count>',
      'defragment, consolidate and balance: the most migrations',
      toNumber,
      50,
    )
    .option(
      '--reserve <count>',
      'consolidate: keep room for this many VMs of --flavor too',
      toNumber,
    )
    .option(
      '--no-reserve',
      'consolidate and rolling: keep no room for a host failure, and no slot for each flavor',
    )
    .addOption(
      new Option(
        '--measure <measure>',
        "balance: what to even out (default: the policy's)",
      ).choices(['allocation', 'cpu-load', 'vm-count']),
    )
    .option('--aggregate <name>', 'use only the hosts of this aggregate')
    .option('--trait <name>', 'use only the hosts with this trait')
    .option('--leave-alone <ids...>', 'VMs that must not move, by id or name')
    .option('--avoid <names>', 'hosts that must take no VM')
    .option('--allow-cold', 'also move stopped VMs and VMs with passthrough devices')
    .option(
      '--cloud-chooses',
      "rely only on the NUMA node that the cloud would choose (default: as the snapshot's platform does)",
    )
    .option(
      '--no-cloud-chooses',
      'choose NUMA nodes freely, which OpenStack and oVirt do not allow',
    )
    .option('--seconds <limit>', 'the time limit', toNumber, 5)
    .option('--seed <number>', 'the seed of the search', toNumber, 1)
    .option(
      '--work-limit <units>',
      'end the search by work done, to repeat a run exactly',
      toNumber,
    )
    .option('--strict', `exit with ${EXIT.noAnswer} if no plan reaches the goal`)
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
        'plan cloud.json --goal rolling --hosts @general --max-hosts-out 3',
      ),
    )
    .action(async (file, options) => (await import('../plan')).planCommand(file, options));

  program
    .command('capacity')
    .description('count the room left for each flavor of a snapshot')
    .argument('<snapshot>')
    .option('--hosts', "list each host's ratios too")
    .option(...JSON_OPTION)
    .addHelpText('after', examples('capacity cloud.json --json'))
    .action(async (file, options) => (await import('../capacity')).capacityCommand(file, options));

  program
    .command('check')
    .description(
      `list what is wrong in a snapshot, and exit with ${EXIT.findings} if any is serious`,
    )
    .argument('<snapshot>')
    .option('--strict', `exit with ${EXIT.findings} on a warning too`)
    .option(...JSON_OPTION)
    .addHelpText('after', examples('check cloud.json'))
    .action(async (file, options) => (await import('../explain')).checkCommand(file, options));

  program
    .command('calc')
    .description('work out oversubscription ratios')
    .addHelpText('after', examples('calc ratio --dedicated 12 --shared 2 --ratio 8'))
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
    .action(async (options) => (await import('../calc')).calcRatio(options));
}
