import { describeFindings, findingsReport } from '@/lib/capacity/findings';
import type { Finding } from '@/lib/capacity/findings/finding';
import { count } from '@/lib/model/words';
import { EXIT } from './exit-codes';
import { printJson } from './io';
import { loadState } from './offline';

const EVIDENCE_SHOWN = 10;

export function checkCommand(path: string, options: { strict?: boolean; json?: boolean }): void {
  const report = findingsReport(loadState(path));
  if (options.json) {
    printJson(report);
  } else {
    console.log(describeFindings(report));
    for (const finding of report.findings) printFinding(finding);
  }
  const { serious, warning } = report.counts;
  if (serious > 0 || (options.strict && warning > 0)) process.exitCode = EXIT.findings;
}

function printFinding({ id, severity, title, why, fix, evidence }: Finding): void {
  console.log(`\n${severity.toUpperCase()}: ${title} [${id}]\n  ${why}`);
  for (const { name, text } of evidence.slice(0, EVIDENCE_SHOWN))
    console.log(`    ${name}: ${text}`);
  const hidden = evidence.length - EVIDENCE_SHOWN;
  if (hidden > 0) console.log(`    --json lists ${count(hidden, 'more line')}.`);
  console.log(`  Fix: ${fix}`);
}
