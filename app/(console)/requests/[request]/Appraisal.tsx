import { AllocationFields } from '@/components/allocations/AllocationFields';
import { ClassRoomTable } from '@/components/allocations/ClassRoomTable';
import { describeUse, UseEvidence } from '@/components/allocations/UseEvidence';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { TextArea, TextField } from '@/components/ui/fields';
import { Section } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Unavailable } from '@/components/ui/Unavailable';
import type { ClassRoom } from '@/lib/capacity/allocation/class-room';
import { judgeRequest } from '@/lib/capacity/allocation/class-room-words';
import { whyNotOnRequest } from '@/lib/model/allocation';
import type { Actor } from '@/lib/model/user';
import { count, listNames } from '@/lib/model/words';
import type { Appraisal, RequestDetail } from '@/lib/services/allocations/view';
import { decideRequestAction } from '../actions';

export function Evidence({ appraisal: { room, use, useDays } }: { appraisal: Appraisal }) {
  return (
    <>
      <Section
        title="Can the cloud place it?"
        note="By the real scheduler. A quota may be spent in any class, so each is judged alone."
      >
        <RoomAnswer rooms={room} />
        {room.length > 0 && <ClassRoomTable rooms={room} isAsked />}
      </Section>
      <Section
        title="Measured use"
        note={`Of its running VMs, over the last ${count(useDays, 'day')}.`}
      >
        {use.length === 0 && <p className="text-muted">The project has no running VM.</p>}
        {use.map((each) => (
          <div key={each.class}>
            <p>{describeUse(each)}</p>
            {each.cpuPercent !== null && <UseEvidence use={each} />}
          </div>
        ))}
      </Section>
    </>
  );
}

function RoomAnswer({ rooms }: { rooms: ClassRoom[] }) {
  const { words, details, isGood } = judgeRequest(rooms);
  return (
    <Notice tone={isGood ? 'good' : 'warn'} details={details}>
      {words}
    </Notice>
  );
}

export function Decision({
  actor,
  request,
  appraisal: { nameIsTaken, keptClasses, cloudChanges },
}: {
  actor: Actor;
  request: RequestDetail;
  appraisal: Appraisal;
}) {
  const { id, version, requested, current, offer, isFirst, project } = request;
  const refusal = whyNotOnRequest('approve', actor, request);
  if (refusal) return <Notice>{refusal}</Notice>;
  const cannotAsk = whyNotOnRequest('ask', actor, request);
  const asked = {
    ...offer,
    classes: offer.classes.filter(({ name }) => requested.classes.includes(name)),
  };
  return (
    <ActionForm
      key={version}
      action={decideRequestAction.bind(null, id)}
      revision={version}
      className="rounded-lg border bg-surface p-4"
      footer={
        <>
          {/* Enter in a field presses a form's first button, and must not approve. */}
          <button type="submit" disabled hidden />
          <Submit intent="approve">Approve</Submit>
          {cannotAsk ? (
            <Unavailable reason={cannotAsk}>Ask a question</Unavailable>
          ) : (
            <Submit intent="ask" tone="plain">
              Ask a question
            </Submit>
          )}
          <Submit intent="decline" tone="danger">
            Decline
          </Submit>
        </>
      }
    >
      <p className="text-muted">
        To approve less, lower a figure or untick a class.
        {current && ' Each figure is the whole new quota, not an increase.'}
      </p>
      {keptClasses.length > 0 && (
        <Notice>
          The project keeps the {keptClasses.length === 1 ? 'class' : 'classes'}{' '}
          {listNames(keptClasses)}, which this request leaves alone.
        </Notice>
      )}
      {cloudChanges.length > 0 && (
        <Notice details={cloudChanges}>Approving changes the cloud itself.</Notice>
      )}
      {isFirst && (
        <TextField
          name="project"
          label="Name of the project"
          defaultValue={project}
          hint={nameIsTaken && 'Another project has this name.'}
        />
      )}
      <AllocationFields offer={asked} allocation={requested} inForce={current?.quota} />
      <TextArea
        name="reason"
        label="Reason, or question"
        rows={3}
        spellCheck
        className="control"
        hint="The project reads this. It is needed unless you approve in full."
      />
    </ActionForm>
  );
}
