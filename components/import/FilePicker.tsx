'use client';

import { Upload, X } from 'lucide-react';
import { type ChangeEvent, type DragEvent, useState } from 'react';
import { byName, groupBy } from '@/lib/model/collections';
import { count } from '@/lib/model/words';
import { Button, buttonClass } from '../ui/Button';
import { cn } from '../ui/cn';
import { useHydrated } from '../ui/use-action';
import { type ChosenFile, chosenFiles, droppedFiles } from './chosen-files';

/** React has no type for the attribute that makes an input choose a folder. */
const FOLDER_INPUT = { webkitdirectory: '' };

interface Props {
  files: ChosenFile[];
  onChange(files: ChosenFile[]): void;
}

export function FilePicker({ files, onChange }: Props) {
  const [dragging, setDragging] = useState(false);
  const hydrated = useHydrated();

  /** Files add up, since a host's lie in different folders. One with the same name is replaced. */
  function add(more: ChosenFile[]): void {
    onChange([...byName([...files, ...more]).values()]);
  }

  function choose({ target }: ChangeEvent<HTMLInputElement>): void {
    add(chosenFiles(target.files ?? []));
    // So that choosing the same file again, once it is mended, counts as a change.
    target.value = '';
  }

  function drag(event: DragEvent, isOver: boolean): void {
    event.preventDefault();
    setDragging(isOver);
  }

  const input = { type: 'file', disabled: !hydrated, className: 'sr-only', onChange: choose };
  return (
    <div className="space-y-2.5">
      <label
        onDragOver={(event) => drag(event, true)}
        onDragLeave={(event) => drag(event, false)}
        onDrop={async (event) => {
          drag(event, false);
          add(await droppedFiles(event.dataTransfer));
        }}
        className={cn(
          'grid cursor-pointer justify-items-center gap-1 rounded-lg border border-dashed border-edge bg-surface px-6 py-9 text-center focus-within:border-accent',
          dragging && 'border-accent bg-accent-soft',
        )}
      >
        <Upload aria-hidden className="size-5 text-muted" />
        <span className="font-medium">Drop files here, or choose them</span>
        <span className="max-w-xl text-muted">
          Lists from the openstack client, CSV or xlsx tables, a snapshot, nova.conf, or the output
          of virsh, lscpu or numactl. Folders and archives work too.
        </span>
        <input multiple {...input} />
      </label>
      <div className="flex flex-wrap items-start gap-2">
        <label className={cn(buttonClass({ size: 'small' }), 'focus-within:border-accent')}>
          Choose a folder
          <input {...FOLDER_INPUT} {...input} />
        </label>
        <ChosenList files={files} onChange={onChange} />
      </div>
    </div>
  );
}

/** A folder is one entry, however many files it holds. */
function ChosenList({ files, onChange }: Props) {
  const topOf = ({ name }: ChosenFile) => name.replace(/\/.*/s, '/');
  return (
    <ul aria-label="Chosen files" className="flex flex-wrap gap-2 empty:hidden">
      {Array.from(groupBy(files, topOf), ([name, members]) => (
        <li
          key={name}
          className="flex items-center gap-1 rounded-md border bg-surface pl-2.5 wrap-anywhere"
        >
          {name}
          {name.endsWith('/') && (
            <span className="text-muted">{count(members.length, 'file')}</span>
          )}
          <Button
            tone="quiet"
            size="small"
            aria-label={`Remove ${name}`}
            onClick={() => onChange(files.filter((file) => topOf(file) !== name))}
          >
            <X aria-hidden className="size-3.5" />
          </Button>
        </li>
      ))}
    </ul>
  );
}
