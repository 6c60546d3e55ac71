import {
  type Oversubscription,
  ratioOfSplit,
  splitForRatio,
} from '@/lib/capacity/oversubscription';
import { writeCpuSplit } from '@/lib/formats/nova-conf-writer';
import { invalid } from '@/lib/model/errors';
import { formatNumber } from '@/lib/model/words';
import { printJson, printTable } from './io';

interface RatioOptions {
  dedicated?: number;
  shared?: number;
  total?: number;
  global?: number;
  ratio: number;
  json?: boolean;
}

export function calcRatio(options: RatioOptions): void {
  const result = calculate(options);
  const novaConf = writeCpuSplit({ ...result, cpuRatio: result.extreme });
  if (options.json) {
    printJson({ ...result, novaConf });
    return;
  }
  printTable([
    ['Global ratio', formatNumber(result.global)],
    ['Extreme ratio', formatNumber(result.extreme)],
    ['Dedicated CPUs (high-priority vCPUs)', result.dedicated],
    ['Shared CPUs', result.shared],
    ['Low-priority vCPUs', result.lowVcpus],
  ]);
  console.log(`\n${novaConf}`);
}

function calculate({ dedicated, shared, total, global, ratio }: RatioOptions): Oversubscription {
  const given = [dedicated, shared, total, global].filter((value) => value !== undefined).length;
  if (given === 2 && dedicated !== undefined && shared !== undefined)
    return ratioOfSplit(dedicated, shared, ratio);
  if (given === 2 && total !== undefined && global !== undefined)
    return splitForRatio(total, global, ratio);
  throw invalid('Give either --dedicated and --shared, or --total and --global.');
}
