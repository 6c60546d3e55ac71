import { load } from '@/app/_server/doors';
import type { PageProps } from '@/app/_server/pages';
import { param, withQuery } from '@/components/paths';
import { ButtonLink, buttonClass } from '@/components/ui/Button';
import {
  Badge,
  CodeBlock,
  Facts,
  PageHeader,
  Section,
  TableFrame,
  TableHead,
} from '@/components/ui/layout';
import { Tabs } from '@/components/ui/Tabs';
import { API_ROOT } from '@/lib/api/endpoint';
import { ERRORS } from '@/lib/api/errors';
import { OPENAPI_PATH } from '@/lib/api/openapi';
import { type Field, type OperationOutline, outlineOperations } from '@/lib/api/outline';
import { groupBy } from '@/lib/model/collections';
import { may } from '@/lib/model/permissions';
import { count } from '@/lib/model/words';
import { REMEMBERED_HOURS } from '@/lib/services/api/idempotency';
import { consoleUrl } from '@/lib/services/api/keys';

export const metadata = { title: 'API reference' };

const BASICS = 'Basics';

export default async function ApiReferencePage({ searchParams }: PageProps) {
  const { role } = await load((actor) => actor);
  const operations = outlineOperations().filter((each) => may({ role }, each.needs));
  const bySubject = groupBy(operations, ({ subject }) => subject);
  const asked = param(await searchParams, 'subject') ?? '';
  const shown = bySubject.get(asked);
  return (
    <>
      <PageHeader
        title="API reference"
        answer={`Your role may use ${count(operations.length, 'operation')} under ${API_ROOT}.`}
      >
        <a href={OPENAPI_PATH} className={buttonClass()}>
          openapi.json
        </a>
        <ButtonLink tone="primary" href="/account/keys">
          Your API keys
        </ButtonLink>
      </PageHeader>
      <Tabs
        label="Subjects"
        tabs={[BASICS, ...bySubject.keys()].map((subject) => ({
          label: subject,
          href: withQuery('/api-reference', { subject }),
          current: subject === (shown ? asked : BASICS),
        }))}
      />
      {shown ? (
        <div className="overflow-hidden rounded-lg border bg-surface">
          {shown.map((operation) => (
            <OperationEntry key={operation.id} operation={operation} />
          ))}
        </div>
      ) : (
        <Basics />
      )}
    </>
  );
}

function Basics() {
  const firstCall = [
    `export HEADROOM_URL=${consoleUrl()}`,
    'export HEADROOM_KEY=hrk_…',
    `curl -H "Authorization: Bearer $HEADROOM_KEY" "$HEADROOM_URL${API_ROOT}/me"`,
  ];
  return (
    <>
      <Section
        title="A first call"
        note="Every call needs a key. A session's cookie does not count."
      >
        <CodeBlock>{firstCall.join('\n')}</CodeBlock>
      </Section>
      <Section title="Conventions">
        <Facts
          items={{
            Lists: 'A page has items and nextCursor. Send that as cursor until it is null.',
            Edits:
              'PATCH names only the fields that change. With the revision of your last read, it is refused if the object has changed since.',
            Retries: `Send an Idempotency-Key header with a write. For ${REMEMBERED_HOURS} hours, the same request then gets the first reply and does nothing.`,
            'Long work': '202 gives an operation or a plan. Read it until it has ended.',
          }}
        />
      </Section>
      <Section title="Errors">
        <CodeBlock>
          {
            '{"error": {"code": "invalid", "message": "vcpus: This is required.", "field": "vcpus", "details": []}}'
          }
        </CodeBlock>
        <TableFrame label="error codes">
          <TableHead headers={['Status', 'Code', 'Meaning']} />
          <tbody>
            {Object.entries(ERRORS).map(([code, [status, meaning]]) => (
              <tr key={code}>
                <td>{status}</td>
                <td className="font-mono text-xs whitespace-nowrap">{code}</td>
                <td className="min-w-56">{meaning}</td>
              </tr>
            ))}
          </tbody>
        </TableFrame>
      </Section>
    </>
  );
}

function OperationEntry({ operation }: { operation: OperationOutline }) {
  const { id, method, path, roles, summary, description, query, bodies, status, reply } = operation;
  return (
    <details id={id} className="border-t first:border-t-0">
      <summary className="grid cursor-pointer grid-cols-[3.5rem_1fr] items-baseline gap-x-3 px-3 py-2 hover:bg-sunken/60 lg:grid-cols-[3.5rem_1fr_1fr]">
        <span className="font-mono text-xs font-semibold text-accent">{method}</span>
        <span className="font-mono text-xs wrap-anywhere">{path.slice(API_ROOT.length)}</span>
        <span className="col-start-2 lg:col-start-3">
          {summary} {roles.length > 1 && <Badge>{roles.slice(1).join(', ')}</Badge>}
        </span>
      </summary>
      <div className="space-y-3 border-t bg-page p-3">
        {description && (
          <p>
            <Prose text={description} />
          </p>
        )}
        <CodeBlock>{operation.curl}</CodeBlock>
        <FieldTable title="Query" fields={query} isInput />
        {bodies.map(({ title = 'Body', fields }) => (
          <FieldTable key={title + fields[0]?.type} title={title} fields={fields} isInput />
        ))}
        <FieldTable title={`Reply ${status}`} fields={reply} />
        {reply.length === 0 && <p className="text-muted">Replies {status}, with no body.</p>}
      </div>
    </details>
  );
}

function FieldTable(props: { title: string; fields: Field[]; isInput?: boolean }) {
  const { title, fields, isInput } = props;
  if (fields.length === 0) return null;
  return (
    <TableFrame label={title}>
      <TableHead headers={[title, 'Type', 'Notes']} />
      <tbody>
        {fields.map(({ path, type, required, description = '', default: byDefault }) => (
          <tr key={path}>
            <td className="font-mono text-xs md:w-1/4">{path}</td>
            <td className="font-mono text-xs text-muted md:w-1/4">{type}</td>
            <td className="min-w-56">
              {isInput && required && <span className="font-medium">Required. </span>}
              {!isInput && !required && 'May be absent. '}
              <Prose text={description} />
              {isInput && byDefault && <Prose text={` Default: \`${byDefault}\``} />}
            </td>
          </tr>
        ))}
      </tbody>
    </TableFrame>
  );
}

/** Backticks are the only Markdown that the document's descriptions use. */
function Prose({ text }: { text: string }) {
  return Array.from(text.matchAll(/`([^`]*)`|[^`]+/g), ({ 0: part, 1: code, index }) =>
    code === undefined ? (
      part
    ) : (
      <code key={index} className="font-mono text-xs">
        {code}
      </code>
    ),
  );
}
