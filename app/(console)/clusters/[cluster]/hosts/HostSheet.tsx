import { HostFields } from '@/components/inventory/HostFields';
import { ItemSheet } from '@/components/inventory/ItemSheet';
import type { Host } from '@/lib/model/host';
import type { Editable } from '@/lib/services/inventory/catalog';
import { deleteHostAction, saveHostAction } from './actions';

export function HostSheet({
  cluster,
  editing,
  closeHref,
}: {
  cluster: string;
  editing?: Editable<Host>;
  closeHref: string;
}) {
  return (
    <ItemSheet
      noun="host"
      editing={editing}
      closeHref={closeHref}
      save={saveHostAction.bind(null, cluster)}
      remove={deleteHostAction.bind(null, cluster)}
      consequence="It leaves the cluster and its aggregates. It must hold no VM."
    >
      <HostFields host={editing?.item} />
    </ItemSheet>
  );
}
