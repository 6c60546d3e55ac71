'use client';

import { checkMemorySetup, type MemorySetup, type SwapNeed, swapNeed } from '@/lib/capacity/swap';
import { range } from '@/lib/model/collections';
import { attempt } from '@/lib/model/errors';
import { formatMiB, formatNumber } from '@/lib/model/words';
import { seriesLook } from '../ui/ChartFrame';
import { FieldRow } from '../ui/fields';
import { LineFigure } from '../ui/LineFigure';
import { CodeBlock, Facts, Section } from '../ui/layout';
import { useInputs } from './use-inputs';
import { Points, Working, Worksheet } from './Worksheet';

const GIB = 1024;

const EXAMPLE: MemorySetup = {
  memoryMiB: 256 * GIB,
  reservedMiB: 16 * GIB,
  ramRatio: 1.5,
  largestVmMiB: 32 * GIB,
  migrations: 1,
  swapMiB: null,
};

const ADVICE = [
  'Put swap on a device of its own, or on the root disk, so that swapping does not compete with the disks of the VMs.',
  'Reserve memory for the host twice: in nova.conf, so that it is not given out, and with a cgroup, so that it is not taken.',
  'Try zswap, which compresses pages in RAM before they go to disk. It does not lessen the swap needed.',
  'Keep high-priority VMs and the compute and memory classes on hosts with a RAM ratio of 1.',
];

/** Four places tell every MiB apart. */
const inGiB = (mebibytes: number) => Number((mebibytes / GIB).toFixed(4));

export function MemoryCalculator({ start = EXAMPLE }: { start?: MemorySetup }) {
  const { number, optional, field } = useInputs({
    ram: inGiB(start.memoryMiB),
    reserve: inGiB(start.reservedMiB),
    ramRatio: start.ramRatio,
    largest: inGiB(start.largestVmMiB),
    migrations: start.migrations,
    swap: start.swapMiB === null ? null : inGiB(start.swapMiB),
  });
  const mebibytes = (name: Parameters<typeof number>[0]) => Math.round(number(name) * GIB);
  const outcome = attempt(() => {
    const setup = checkMemorySetup({
      memoryMiB: mebibytes('ram'),
      reservedMiB: mebibytes('reserve'),
      ramRatio: number('ramRatio'),
      largestVmMiB: mebibytes('largest'),
      migrations: number('migrations'),
      swapMiB: optional('swap') === null ? null : mebibytes('swap'),
    });
    return { setup, need: swapNeed(setup) };
  });
  const { error } = outcome;
  const fields = (
    <FieldRow>
      {field('ram', 'RAM (GiB)', error)}
      {field('reserve', 'Host reserve (GiB)', error)}
      {field('ramRatio', 'RAM ratio', error)}
      {field('largest', 'Largest VM (GiB)', error)}
      {field('migrations', 'Migrations at once', error)}
      {field('swap', 'Swap (GiB)', error, 'Empty if unknown.')}
    </FieldRow>
  );
  return (
    <Worksheet outcome={outcome} fields={fields} answer={describeNeed}>
      {(result) => <Result {...result} />}
    </Worksheet>
  );
}

interface Props {
  setup: MemorySetup;
  need: SwapNeed;
}

function describeNeed({ setup, need: { neededMiB, shortMiB } }: Props): string {
  const ratio = `A RAM ratio of ${formatNumber(setup.ramRatio)}`;
  if (neededMiB === 0) return `${ratio} promises only real memory, so the guests need no swap.`;
  const needs = `${ratio} needs ${formatMiB(neededMiB)} of swap.`;
  if (shortMiB === null) return needs;
  return `${needs} The host ${shortMiB === 0 ? 'has enough' : `is ${formatMiB(shortMiB)} short`}.`;
}

function Result({ setup, need }: Props) {
  const { memoryMiB, reservedMiB, ramRatio, largestVmMiB, migrations } = setup;
  const { promisedMiB, realMiB, overflowMiB, migrationMiB, neededMiB, safeRatio } = need;
  const configuration = [
    '# nova.conf',
    '[DEFAULT]',
    `ram_allocation_ratio = ${ramRatio}`,
    `reserved_host_memory_mb = ${reservedMiB}`,
    '',
    '# On cgroup v2, keep the VMs out of the reserve:',
    `systemctl set-property machine.slice MemoryHigh=${realMiB}M`,
  ];
  return (
    <>
      <Working chart={<SwapChart setup={setup} need={need} />}>
        <Facts
          items={{
            Promised: `(${formatMiB(memoryMiB)} − ${formatMiB(reservedMiB)}) × ${formatNumber(ramRatio)} = ${formatMiB(promisedMiB)}`,
            Overflow:
              overflowMiB === 0
                ? 'none'
                : `promised − ${formatMiB(realMiB)} real = ${formatMiB(overflowMiB)}`,
            Migrations:
              overflowMiB > 0 &&
              `${migrations} × ${formatMiB(largestVmMiB)} = ${formatMiB(migrationMiB)}`,
            'Swap needed': `overflow + migrations = ${formatMiB(neededMiB)}`,
            'Highest safe ratio':
              safeRatio === null ? 'unknown until the swap is given' : formatNumber(safeRatio),
          }}
        />
        <Section title="Host reserve">
          <CodeBlock>{configuration.join('\n')}</CodeBlock>
        </Section>
      </Working>
      <Section title="Overcommitting safely">
        <Points items={ADVICE} />
      </Section>
    </>
  );
}

/** The room for migrations is needed from the first overcommitted byte on. */
const JUST_OVER_ONE = 1.01;

function SwapChart({ setup, need }: Props) {
  const { ramRatio, swapMiB } = setup;
  const highest = Math.max(2, Math.ceil(ramRatio));
  const regular = range(0, 21).map((step) => 1 + (step * (highest - 1)) / 20);
  const ratios = [
    ...new Set([ramRatio, JUST_OVER_ONE, ...regular.map((each) => Number(each.toFixed(2)))]),
  ];
  const present = swapMiB === null ? [] : [swapMiB / GIB];
  const labels = ['Swap needed', ...present.map(() => 'Swap on the host')];
  return (
    <LineFigure
      title="Swap needed by RAM ratio"
      xLabel="RAM ratio"
      yLabel="GiB"
      series={labels.map((label, index) => ({ label, ...seriesLook(index) }))}
      points={ratios
        .sort((a, b) => a - b)
        .map((x) => ({
          x,
          values: [swapNeed({ ...setup, ramRatio: x }).neededMiB / GIB, ...present],
        }))}
      mark={{ x: ramRatio, y: need.neededMiB / GIB }}
      caption="What must fit in swap if every guest uses all its memory. The dot is your ratio."
    />
  );
}
