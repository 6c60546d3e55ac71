import { load } from '@/app/_server/doors';
import { clusterPaths, withQuery } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { ButtonLink, TextLink } from '@/components/ui/Button';
import { CopyButton } from '@/components/ui/CopyButton';
import { Notice } from '@/components/ui/Notice';
import { formatDeadline } from '@/lib/model/dates';
import { describeExpected, messageToUser } from '@/lib/model/room-hold';
import { type HeldRoom, listHolds } from '@/lib/services/room/holds';
import { releaseRoomAction } from './actions';

/** The holds on room that concern a page, each with what to tell the user who waits for it. */
export async function HeldRooms({
  cluster,
  only,
}: {
  cluster: string;
  only?(hold: HeldRoom): boolean;
}) {
  const holds = await load((actor) => listHolds(actor, cluster));
  return holds
    .filter((hold) => only?.(hold) ?? true)
    .map((hold) => <Hold key={hold.id} cluster={cluster} hold={hold} />);
}

function Hold({ cluster, hold }: { cluster: string; hold: HeldRoom }) {
  const { id, host, expected, until, requestedBy } = hold;
  const message = messageToUser(hold);
  const { comesFrom } = expected;
  return (
    <Notice tone="good">
      <div className="space-y-2">
        <p>
          Room for {describeExpected(expected)} is held on{' '}
          <TextLink href={clusterPaths(cluster).host(host)}>{host}</TextLink> until{' '}
          {formatDeadline(new Date(until))}, or until that VM comes. Headroom's own placements leave
          it alone, but other users of the cloud can take it.
        </p>
        <p className="text-xs text-muted">
          Asked for by {requestedBy}.{!comesFrom && ' To send to the user:'}
        </p>
        {!comesFrom && (
          <blockquote className="rounded-md border bg-surface px-3 py-2">{message}</blockquote>
        )}
        <div className="flex flex-wrap gap-2">
          {comesFrom ? (
            <ButtonLink
              size="small"
              tone="primary"
              href={withQuery(clusterPaths(cluster).resize(comesFrom.vmId), {
                flavor: expected.flavor.name,
              })}
            >
              Go on to the resize
            </ButtonLink>
          ) : (
            <CopyButton text={message}>Copy the message</CopyButton>
          )}
          <ActionButton
            needs="operate"
            size="small"
            action={releaseRoomAction.bind(null, cluster, id)}
          >
            Release the room
          </ActionButton>
        </div>
      </div>
    </Notice>
  );
}
