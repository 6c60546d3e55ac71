import { load } from '@/app/_server/doors';
import { repinHostAction } from '@/app/(console)/clusters/[cluster]/vms/actions';
import { ActionButton } from '@/components/ui/ActionButton';
import { Notice } from '@/components/ui/Notice';
import { count } from '@/lib/model/words';
import { viewMistunings } from '@/lib/services/vms/repin';

const MOST_SHOWN = 10;

export async function Mistunings({ cluster, host }: { cluster: string; host: string }) {
  const { texts, repins } = await load((actor) => viewMistunings(actor, cluster, host));
  if (texts.length === 0) return null;
  const button = repins > 0 && (
    <ActionButton
      needs="operate"
      size="small"
      changesCloud
      action={repinHostAction.bind(null, cluster, host)}
      confirm={{
        title: `Repin ${count(repins, 'VM')} on ${host}?`,
        text: 'Each goes on running, and stays on its NUMA node. Its saved definition changes too.',
        closeLabel: 'Not now',
      }}
    >
      Repin
    </ActionButton>
  );
  return (
    <Notice tone="warn" button={button}>
      {texts.slice(0, MOST_SHOWN).join(' ')}
      {texts.length > MOST_SHOWN && ' Findings has the rest.'}
    </Notice>
  );
}
