'use client';

import { parseAsString, useQueryStates } from 'nuqs';
import {
  type Oversubscription,
  ratioOfSplit,
  splitForRatio,
} from '@/lib/capacity/oversubscription';
import { writeCpuSplit } from '@/lib/formats/nova-conf-writer';
import { attempt } from '@/lib/model/errors';
import { readDecimal } from '@/lib/model/numbers';
import { formatNumber } from '@/lib/model/words';
import { FieldRow, SelectField, TextField } from '../ui/fields';
import { CodeBlock, Facts, PageHeader, Section } from '../ui/layout';
import { Notice } from '../ui/Notice';
import { useHydrated } from '../ui/use-action';
import { RatioChart } from './RatioChart';

const INPUTS = {
  find: parseAsString.withDefault('ratio'),
  dedicated: parseAsString.withDefault('12'),
  shared: parseAsString.withDefault('2'),
  total: parseAsString.withDefault('14'),
  global: parseAsString.withDefault('2'),
  ratio: parseAsString.withDefault('8'),
};
type Input = keyof typeof INPUTS;

const DIRECTIONS = [
  { value: 'ratio', label: 'The ratio of a split' },
  { value: 'split', label: 'The split for a ratio' },
];

export function RatioCalculator() {
  const [inputs, setInputs] = useQueryStates(INPUTS);
  const hydrated = useHydrated();
  const number = (name: Input) => readDecimal(inputs[name]) ?? Number.NaN;
  const findsSplit = inputs.find === 'split';
  const outcome = attempt(() =>
    findsSplit
      ? splitForRatio(number('total'), number('global'), number('ratio'))
      : ratioOfSplit(number('dedicated'), number('shared'), number('ratio')),
  );
  const field = (name: Input, label: string) => (
    <TextField
      key={name}
      name={name}
      label={label}
      inputMode="decimal"
      value={inputs[name]}
      aria-invalid={outcome.error?.field === name}
      onChange={(event) => setInputs({ [name]: event.target.value })}
    />
  );

  return (
    <>
      <PageHeader
        title="Oversubscription calculator"
        answer={outcome.error ? 'These numbers have no answer.' : answerOf(outcome.value)}
      />
      <fieldset disabled={!hydrated} className="max-w-3xl">
        <FieldRow>
          <SelectField
            name="find"
            label="Find"
            options={DIRECTIONS}
            value={inputs.find}
            onChange={(event) => setInputs({ find: event.target.value })}
          />
          {findsSplit
            ? [field('total', 'CPUs in all'), field('global', 'Wanted global ratio')]
            : [field('dedicated', 'Dedicated CPUs'), field('shared', 'Shared CPUs')]}
          {field('ratio', 'Allocation ratio')}
        </FieldRow>
      </fieldset>
      {outcome.error ? (
        <Notice tone="bad">{outcome.error.message}</Notice>
      ) : (
        <Result result={outcome.value} findsSplit={findsSplit} />
      )}
    </>
  );
}

function answerOf({ dedicated, shared, extreme, global }: Oversubscription): string {
  return `${dedicated} dedicated and ${shared} shared CPUs at ratio ${formatNumber(extreme)} give a global ratio of ${formatNumber(global)}.`;
}

function Result({ result, findsSplit }: { result: Oversubscription; findsSplit: boolean }) {
  const { dedicated, shared, total, extreme, global } = result;
  return (
    <div className="grid gap-6 lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
      <RatioChart result={result} />
      <div className="space-y-5">
        <Facts
          items={{
            'Global ratio': `(${formatNumber(extreme)} × ${shared} + ${dedicated}) ÷ ${total} = ${formatNumber(global)}`,
            'Shared CPUs': findsSplit && 'total × (global − 1) ÷ (ratio − 1), rounded down',
            'Extreme ratio': `${formatNumber(extreme)}, when every high-priority VM peaks`,
            'High priority': `${result.highVcpus} vCPUs, pinned one to one`,
            'Low priority': `${result.lowVcpus} vCPUs, at most ${shared} in one VM`,
          }}
        />
        <Section
          title="nova.conf"
          note="CPUs are numbered from 0 here. On a host with SMT, keep sibling threads in one set."
        >
          <CodeBlock>{writeCpuSplit({ ...result, cpuRatio: extreme })}</CodeBlock>
        </Section>
      </div>
    </div>
  );
}
