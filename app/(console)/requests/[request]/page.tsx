import { load } from '@/app/_server/doors';
import { type PageProps, segments } from '@/app/_server/pages';
import { AllocationFields } from '@/components/allocations/AllocationFields';
import { Comparison } from '@/components/allocations/Comparison';
import { withQuery } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { AutoRefresh } from '@/components/ui/AutoRefresh';
import { ButtonLink } from '@/components/ui/Button';
import { TextArea } from '@/components/ui/fields';
import { PageHeader, Section } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Sheet } from '@/components/ui/Sheet';
import { Time } from '@/components/ui/Time';
import { OPEN_STATES, whyNotOnRequest } from '@/lib/model/allocation';
import { projectPath, requestPath } from '@/lib/model/paths';
import { may } from '@/lib/model/permissions';
import { appraiseRequest, type RequestDetail, viewRequest } from '@/lib/services/allocations/view';
import { retryApplicationAction, reviseRequestAction, withdrawRequestAction } from '../actions';
import { History, Justification } from '../History';
import { RequestStatus } from '../RequestList';
import { Decision, Evidence } from './Appraisal';

export const metadata = { title: 'Request' };

export default async function RequestPage(props: PageProps<'request'>) {
  const { request: id } = await segments(props.params);
  const query = await props.searchParams;
  const actor = await load((signedIn) => signedIn);
  const request = await load(() => viewRequest(actor, id));
  const appraisal = may(actor, 'see-projects')
    ? await load(() => appraiseRequest(actor, id))
    : null;
  const { project, cluster, state, version, isFirst, current } = request;
  const isOpen = OPEN_STATES.includes(state);
  const mayRevise = whyNotOnRequest('revise', actor, request) === null;
  return (
    <>
      <PageHeader
        title={isFirst ? `New project ${project}` : `Amendment of ${project}`}
        badges={<RequestStatus request={request} />}
        answer={
          <>
            {request.requestedBy} asked <Time at={request.submittedAt} />, in cluster {cluster}.{' '}
            {isOpen && current && 'What is in force stays in force until a decision.'}
          </>
        }
      >
        {current && <ButtonLink href={projectPath(cluster, project)}>Open the project</ButtonLink>}
        {mayRevise && (
          <>
            <ButtonLink
              tone={state === 'questioned' && request.isOwn ? 'primary' : 'plain'}
              href={withQuery(requestPath(id), { edit: '' })}
            >
              {state === 'questioned' ? 'Answer' : 'Change'}
            </ButtonLink>
            <ActionButton
              tone="danger"
              action={withdrawRequestAction.bind(null, id, version)}
              confirm={{
                title: `Withdraw the request for ${project}?`,
                text: 'Nobody will decide it. A new one can be made.',
              }}
            >
              Withdraw
            </ActionButton>
          </>
        )}
      </PageHeader>
      <Verdict request={request} />
      <Answer request={request} />
      {appraisal?.failure && (
        <Notice tone="bad">
          It could not be applied, and Headroom keeps trying. {appraisal.failure.error}{' '}
          <ActionButton
            size="small"
            action={retryApplicationAction.bind(null, appraisal.failure.applicationId)}
          >
            Try now
          </ActionButton>
        </Notice>
      )}
      <div className="grid gap-6 lg:grid-cols-2">
        <div className="min-w-0 space-y-6">
          <Comparison {...request} />
          <Section title="Technical justification">
            <p className="whitespace-pre-wrap wrap-anywhere">{request.justification}</p>
          </Section>
          {appraisal && isOpen && <Evidence appraisal={appraisal} />}
        </div>
        <div className="min-w-0 space-y-6">
          {appraisal && isOpen && (
            <Section title="Decision">
              <Decision actor={actor} request={request} appraisal={appraisal} />
            </Section>
          )}
          <Section title="History of the project">
            <History entries={request.history} />
          </Section>
        </div>
      </div>
      {mayRevise && 'edit' in query && <Revision request={request} />}
      {request.application === 'applying' && <AutoRefresh everyMs={2000} />}
    </>
  );
}

function Verdict({ request: { state, reason, decidedBy } }: { request: RequestDetail }) {
  if (!reason || state === 'withdrawn') return null;
  const tones = {
    submitted: 'info',
    questioned: 'warn',
    approved: 'good',
    declined: 'warn',
  } as const;
  return (
    <Notice tone={tones[state]}>
      <span className="font-medium">
        {state === 'questioned' ? 'The reviewer asks:' : `${decidedBy} wrote:`}
      </span>{' '}
      <span className="whitespace-pre-wrap">{reason}</span>
    </Notice>
  );
}

/** Until the reviewer has decided, or asked again. */
function Answer({ request: { id, state, history } }: { request: RequestDetail }) {
  const answer = history.find(({ kind, requestId }) => kind === 'answered' && requestId === id);
  if (!answer || state !== 'submitted') return null;
  return (
    <Notice>
      <span className="font-medium">{answer.actor} answered:</span>{' '}
      <span className="whitespace-pre-wrap">{answer.text}</span>
    </Notice>
  );
}

function Revision({ request }: { request: RequestDetail }) {
  const { id, version, offer, requested, current, justification } = request;
  const isAnswer = request.state === 'questioned';
  return (
    <Sheet
      title={isAnswer ? 'Answer the reviewer' : 'Change the request'}
      closeHref={requestPath(id)}
    >
      <ActionForm
        action={reviseRequestAction.bind(null, id)}
        revision={version}
        footer={<Submit>Submit again</Submit>}
      >
        <Verdict request={request} />
        {isAnswer && (
          <TextArea name="answer" label="Your answer" required spellCheck className="control" />
        )}
        <Justification text={justification} />
        <AllocationFields offer={offer} allocation={requested} inForce={current?.quota} />
      </ActionForm>
    </Sheet>
  );
}
