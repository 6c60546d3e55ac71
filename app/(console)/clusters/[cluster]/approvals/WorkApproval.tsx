import { withQuery } from '@/components/paths';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { ActionLink } from '@/components/ui/ActionLink';
import type { ActionResult } from '@/components/ui/action-result';
import { Checkbox, FieldRow, NumberField, TextArea, TextField } from '@/components/ui/fields';
import { Notice } from '@/components/ui/Notice';
import { Sheet } from '@/components/ui/Sheet';
import { formatHostNames } from '@/lib/formats/host-names';
import { nameOf } from '@/lib/model/collections';
import { listNames } from '@/lib/model/words';
import type { ApprovalStanding } from '@/lib/services/approvals/bounded';
import { ApprovalCard } from './ApprovalCard';

interface Props {
  cluster: string;
  standing: ApprovalStanding;
  /** The page of the plan or run. */
  href: string;
  /** Whether it has anything left to do. */
  isAhead: boolean;
  /** Whether the page's address asks for the form. */
  isAsking: boolean;
  ask(data: FormData): Promise<ActionResult>;
}

/** Stands on the review of a plan or a maintenance run, so that the approver sees what the requester saw. */
export function WorkApproval(props: Props) {
  const { cluster, standing, href, isAhead, isAsking } = props;
  const { lack, approvals } = standing;
  const isWaiting = approvals.some(({ state }) => state === 'waiting');
  const button = !lack?.isEarly && (
    <ActionLink tone="primary" size="small" scroll={false} href={withQuery(href, { ask: '' })}>
      Ask for approval…
    </ActionLink>
  );
  return (
    <>
      {isAhead && lack && !isWaiting && <Notice button={button}>{lack.why}</Notice>}
      {approvals.map((approval) => (
        <ApprovalCard key={approval.id} cluster={cluster} approval={approval} />
      ))}
      {isAhead && isAsking && <AskSheet {...props} />}
    </>
  );
}

function AskSheet({ standing: { suggested }, href, ask }: Props) {
  const { hosts, moves, coldVms } = suggested.bounds;
  return (
    <Sheet title="Ask for approval" closeHref={href}>
      <ActionForm action={ask} footer={<Submit>Ask for approval</Submit>}>
        <p className="text-muted">
          Planning again within these bounds needs no new approval.{' '}
          {coldVms.length > 0
            ? `Only ${listNames(coldVms.map(nameOf))} may move cold.`
            : 'No VM may move cold.'}
        </p>
        {hosts && (
          <>
            <TextArea
              name="hosts"
              label="Hosts"
              rows={2}
              defaultValue={formatHostNames(hosts)}
              hint="Those that may lose or gain VMs, such as cmp-[01-08] or @aggregate."
            />
            <Checkbox name="anyHost" label="Any host" hint="A new plan often chooses others." />
          </>
        )}
        <NumberField
          name="moves"
          label="Most moves"
          step={1}
          min={0}
          required
          defaultValue={moves}
        />
        <FieldRow>
          {hosts && (
            <TextField
              name="from"
              label="From (UTC)"
              type="datetime-local"
              hint="Empty is at once."
            />
          )}
          <TextField
            name="until"
            label="Until (UTC)"
            type="datetime-local"
            defaultValue={suggested.until.toISOString().slice(0, 16)}
          />
        </FieldRow>
        <TextArea name="comment" label="Comment" rows={2} className="control" spellCheck />
      </ActionForm>
    </Sheet>
  );
}
