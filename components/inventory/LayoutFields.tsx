'use client';

import { useState } from 'react';
import type { Cell } from '@/lib/model/host';
import { Checkbox, FieldGroup, FieldRow, NumberField } from '../ui/fields';

/** `cells` is the layout of a host that exists. It is kept unless the user asks to replace it. */
export function LayoutFields({ cells }: { cells?: Cell[] }) {
  const [replaces, setReplaces] = useState(false);
  const [cell] = cells ?? [];
  const pagesOf = (sizeKiB: number) =>
    cell?.pages.find((pool) => pool.sizeKiB === sizeKiB)?.total ?? 0;
  return (
    <FieldGroup title="Layout">
      {cells && (
        <Checkbox
          name="replaceLayout"
          label="Change the nodes, cores or memory"
          checked={replaces}
          onChange={(event) => setReplaces(event.target.checked)}
          hint="This makes the nodes equal and clears reserved pages. CPUs keep their numbers unless a count changes. For any other layout, import the host's files."
        />
      )}
      {(!cells || replaces) && (
        <FieldRow>
          <NumberField name="cellCount" label="NUMA nodes" defaultValue={cells?.length ?? 2} />
          <NumberField
            name="coresPerCell"
            label="Cores per node"
            defaultValue={cell?.cores.length ?? 8}
          />
          <NumberField
            name="threadsPerCore"
            label="Threads per core"
            defaultValue={cell?.cores[0]?.length ?? 2}
          />
          <NumberField
            name="memoryMiBPerCell"
            label="Memory per node (MiB)"
            defaultValue={cell?.memoryMiB ?? 65_536}
          />
          <NumberField name="pages2MiB" label="2 MiB pages per node" defaultValue={pagesOf(2048)} />
          <NumberField
            name="pages1GiB"
            label="1 GiB pages per node"
            defaultValue={pagesOf(1024 ** 2)}
          />
        </FieldRow>
      )}
    </FieldGroup>
  );
}
