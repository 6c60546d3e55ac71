'use client';

import {
  type AddressDemand,
  type AddressNeed,
  addressesFor,
  addressNeed,
} from '@/lib/capacity/addresses';
import { range } from '@/lib/model/collections';
import { attempt } from '@/lib/model/errors';
import { readTypedNumber } from '@/lib/model/numbers';
import { count, formatNumber } from '@/lib/model/words';
import { seriesLook } from '../ui/ChartFrame';
import { FieldRow } from '../ui/fields';
import { LineFigure } from '../ui/LineFigure';
import { Facts } from '../ui/layout';
import { RowsEditor, readRows, writeRows } from './RowsEditor';
import { useInputs } from './use-inputs';
import { Working, Worksheet } from './Worksheet';

const EXAMPLE: AddressDemand = {
  mix: [
    { name: 'm1.small', vcpus: 1, vms: 50 },
    { name: 'm1.large', vcpus: 4, vms: 50 },
  ],
  vcpus: 1000,
  publicPercent: 100,
  pool: null,
};

const COLUMNS = [{ header: 'Flavor' }, { header: 'vCPUs each' }, { header: 'VMs in the mix' }];

export function AddressCalculator({ start = EXAMPLE }: { start?: AddressDemand }) {
  const mix = start.mix.length > 0 ? start.mix : EXAMPLE.mix;
  const { text, set, number, optional, field } = useInputs({
    mix: writeRows(mix.map(({ name, vcpus, vms }) => [name, vcpus, vms])),
    vcpus: start.vcpus,
    public: start.publicPercent,
    pool: start.pool,
  });
  const rows = readRows(text('mix'));
  const outcome = attempt(() => {
    const demand: AddressDemand = {
      mix: rows.map(([name, vcpus = '', vms = ''], index) => ({
        name: name || `row ${index + 1}`,
        vcpus: readTypedNumber(vcpus),
        vms: readTypedNumber(vms),
      })),
      vcpus: number('vcpus'),
      publicPercent: number('public'),
      pool: optional('pool'),
    };
    return { demand, need: addressNeed(demand) };
  });
  const { error } = outcome;
  const fields = (
    <>
      <FieldRow>
        {field('vcpus', 'vCPUs to fill', error, 'Dedicated and shared together.')}
        {field('public', 'VMs with an address (%)', error)}
        {field('pool', 'Addresses in the pool', error, 'Empty if unknown.')}
      </FieldRow>
      <RowsEditor
        label="Flavor mix"
        columns={COLUMNS}
        rows={rows}
        newRow={['m2.tiny', '1', '10']}
        onChange={(changed) => set('mix', changed)}
      />
    </>
  );
  return (
    <Worksheet
      outcome={outcome}
      fields={fields}
      answer={({ demand, need }) => describeNeed(demand, need)}
    >
      {({ demand, need }) => (
        <Working chart={<AddressChart demand={demand} need={need} />}>
          <Facts
            items={{
              'Average VM': `the mix's vCPUs ÷ its VMs = ${formatNumber(need.vcpusPerVm)}`,
              Addresses: `${formatNumber(demand.vcpus)} ÷ ${formatNumber(need.vcpusPerVm)} × ${formatNumber(demand.publicPercent)}% = ${formatNumber(need.addresses)}, rounded up`,
              'Smallest block': need.addresses > 0 && `/${prefixFor(need.addresses)}`,
            }}
          />
          <p className="text-muted">
            Smaller flavors and higher ratios both put more VMs on the same hosts, and so need more
            addresses. The block allows for a network, a gateway and a broadcast address.
          </p>
        </Working>
      )}
    </Worksheet>
  );
}

function prefixFor(addresses: number): number {
  return 32 - Math.ceil(Math.log2(addresses + 3));
}

function describeNeed({ vcpus }: AddressDemand, need: AddressNeed): string {
  const addresses = (amount: number) => count(amount, 'address', 'addresses');
  const needs = `At ${count(need.vcpusPerVm, 'vCPU')} a VM, ${count(vcpus, 'vCPU needs', 'vCPUs need')} ${addresses(need.addresses)}: ${formatNumber(need.perTenVcpus)} for every 10.`;
  if (need.short === null) return needs;
  return `${needs} The pool is ${need.short === 0 ? 'large enough' : `${formatNumber(need.short)} short`}.`;
}

function AddressChart({ demand, need }: { demand: AddressDemand; need: AddressNeed }) {
  const stride = Math.max(1, Math.ceil(demand.vcpus / 10));
  const sizes = new Set([demand.vcpus, ...range(0, 16).map((step) => step * stride)]);
  const pool = demand.pool === null ? [] : [demand.pool];
  const labels = ['Addresses needed', ...pool.map(() => 'The pool')];
  return (
    <LineFigure
      title="Addresses needed by size"
      xLabel="vCPUs allocated"
      yLabel="Addresses"
      series={labels.map((label, index) => ({ label, ...seriesLook(index) }))}
      points={[...sizes]
        .sort((a, b) => a - b)
        .map((vcpus) => ({ x: vcpus, values: [addressesFor(vcpus, need.perTenVcpus), ...pool] }))}
      mark={{ x: demand.vcpus, y: need.addresses }}
      caption="The addresses that this mix needs as the cloud grows. The dot is your size."
    />
  );
}
