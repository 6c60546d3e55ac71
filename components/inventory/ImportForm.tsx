'use client';

import { Upload, X } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type DragEvent, useRef, useState } from 'react';
import { byName } from '@/lib/model/collections';
import type { ImportPreview } from '@/lib/model/import-preview';
import { formatNumber } from '@/lib/model/words';
import { clusterPaths } from '../paths';
import { Button } from '../ui/Button';
import { cn } from '../ui/cn';
import { FieldRow, NumberField, TextField } from '../ui/fields';
import { Facts, Section, TableFrame, TableHead } from '../ui/layout';
import { Notice } from '../ui/Notice';
import { useAction, useHydrated } from '../ui/use-action';

export function ImportForm({ cluster }: { cluster?: string }) {
  const router = useRouter();
  const form = useRef<HTMLFormElement>(null);
  const [files, setFiles] = useState<File[]>([]);
  const [preview, setPreview] = useState<ImportPreview>();
  const [dragging, setDragging] = useState(false);
  const { run, failure, dismiss, busy } = useAction();
  const hydrated = useHydrated();
  // Counts changes, so that a preview of what the form said a moment ago is not shown.
  const changes = useRef(0);

  function dropPreview(): void {
    changes.current++;
    setPreview(undefined);
  }

  /** Without a fingerprint the server only previews. */
  function send(chosen: File[], fingerprint?: string): void {
    const body = new FormData(form.current ?? undefined);
    for (const file of chosen) body.append('files', file);
    if (fingerprint) body.set('fingerprint', fingerprint);
    else dropPreview();
    const asOf = changes.current;
    dismiss();
    run(async () => {
      const response = await fetch('/api/imports', {
        method: 'POST',
        body,
        headers: { 'x-requested-with': 'headroom' },
      });
      const answer = await response.json();
      if (!fingerprint && asOf !== changes.current) return;
      setPreview(response.ok ? answer : undefined);
      if (!response.ok) return answer;
      if (!fingerprint) return;
      router.push(clusterPaths(answer.cluster).fleet);
      router.refresh();
    });
  }

  function change(chosen: File[]): void {
    setFiles(chosen);
    dismiss();
    if (chosen.length > 0) send(chosen);
    else dropPreview();
  }

  /** Files add up, since a host's lie in different folders. One with the same name is replaced. */
  function choose(list: FileList | null): void {
    change([...byName([...files, ...(list ?? [])]).values()]);
  }

  function drag(event: DragEvent, isOver: boolean): void {
    event.preventDefault();
    setDragging(isOver);
  }

  return (
    <div className="max-w-3xl space-y-5">
      <label
        onDragOver={(event) => drag(event, true)}
        onDragLeave={(event) => drag(event, false)}
        onDrop={(event) => {
          drag(event, false);
          choose(event.dataTransfer.files);
        }}
        className={cn(
          'grid cursor-pointer justify-items-center gap-1 rounded-lg border border-dashed border-edge bg-surface px-6 py-9 text-center focus-within:border-accent',
          dragging && 'border-accent bg-accent-soft',
        )}
      >
        <Upload aria-hidden className="size-5 text-muted" />
        <span className="font-medium">Drop files here, or choose them</span>
        <span className="text-muted wrap-anywhere">
          A snapshot, or the output of virsh capabilities, lscpu -p, lscpu -e or numactl -H, and
          nova.conf
        </span>
        <input
          type="file"
          multiple
          disabled={!hydrated}
          className="sr-only"
          onChange={({ target }) => {
            choose(target.files);
            // So that choosing the same file again, once it is mended, counts as a change.
            target.value = '';
          }}
        />
      </label>
      <ul aria-label="Chosen files" className="flex flex-wrap gap-2 empty:hidden">
        {files.map((file) => (
          <li
            key={file.name}
            className="flex items-center gap-1 rounded-md border bg-surface pl-2.5 wrap-anywhere"
          >
            {file.name}
            <Button
              tone="quiet"
              size="small"
              aria-label={`Remove ${file.name}`}
              onClick={() => change(files.filter((other) => other !== file))}
            >
              <X aria-hidden className="size-3.5" />
            </Button>
          </li>
        ))}
      </ul>
      <form
        ref={form}
        className="space-y-3"
        onChange={dropPreview}
        onSubmit={(event) => {
          event.preventDefault();
          send(files);
        }}
      >
        <FieldRow>
          <TextField
            name="cluster"
            label="Into cluster"
            defaultValue={cluster}
            hint="New or existing. A snapshot names its own."
          />
          <TextField
            name="hosts"
            label="Hosts"
            placeholder="cmp-[01-20]"
            hint="For host files: who has this layout."
          />
          <NumberField
            name="memoryMiB"
            label="Memory per host (MiB)"
            hint="Only if the files do not say."
          />
        </FieldRow>
        {!preview && (
          <Button type="submit" disabled={busy}>
            Preview
          </Button>
        )}
      </form>
      {hydrated && busy && (
        <Notice>{preview ? 'Importing…' : 'Reading and checking the files…'}</Notice>
      )}
      {failure && (
        <Notice tone="bad" details={failure.details}>
          {failure.message}
        </Notice>
      )}
      {preview && (
        <Section
          title={`Preview: into ${preview.createsCluster ? 'the new ' : ''}cluster ${preview.cluster}`}
          note="Nothing has changed yet."
        >
          <Preview preview={preview} />
          <Button tone="primary" disabled={busy} onClick={() => send(files, preview.fingerprint)}>
            Import
          </Button>
        </Section>
      )}
    </div>
  );
}

const COUNTS = ['added', 'changed', 'removed', 'unchanged'] as const;

function Preview({ preview: { files, changes, notes } }: { preview: ImportPreview }) {
  return (
    <>
      <Facts
        items={Object.fromEntries(files.map(({ name, summary }) => [name, summary.join('. ')]))}
      />
      <TableFrame label="Changes">
        <TableHead headers={['Kind', ...COUNTS]} />
        <tbody>
          {changes.map((change) => (
            <tr key={change.what}>
              <td className="first-letter:uppercase">{change.what}</td>
              {COUNTS.map((kind) => (
                <td key={kind} className={change[kind] === 0 ? 'text-muted' : 'font-semibold'}>
                  {formatNumber(change[kind])}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </TableFrame>
      {changes.some((change) => change.removed > 0) && (
        <Notice tone="warn">A snapshot is the whole cluster: whatever it lacks is removed.</Notice>
      )}
      {notes.length > 0 && <Notice details={notes}>Worth knowing:</Notice>}
    </>
  );
}
