import { Badge, CodeBlock, TableFrame, TableHead } from '@/components/ui/layout';
import { API_ROOT } from '@/lib/api/endpoint';
import type { Field, OperationOutline } from '@/lib/api/outline';

export function OperationEntry({ operation }: { operation: OperationOutline }) {
  const { id, method, path, role, summary, description, query, bodies, status, reply } = operation;
  return (
    <details id={id} className="border-t first:border-t-0">
      <summary className="grid cursor-pointer grid-cols-[3.5rem_1fr] items-baseline gap-x-3 px-3 py-2 hover:bg-sunken/60 lg:grid-cols-[3.5rem_1fr_1fr]">
        <span className="font-mono text-xs font-semibold text-accent">{method}</span>
        <span className="font-mono text-xs wrap-anywhere">{path.slice(API_ROOT.length)}</span>
        <span className="col-start-2 lg:col-start-3">
          {summary} {role !== 'admin' && <Badge>{role}</Badge>}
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
