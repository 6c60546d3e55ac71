export interface ChosenFile {
  /** With its folders, which tell whose file it is. */
  name: string;
  file: File;
}

export function chosenFiles(files: Iterable<File>): ChosenFile[] {
  return Array.from(files, (file) => ({ name: file.webkitRelativePath || file.name, file }));
}

/** Call it while the drop is being handled: the browser empties `transfer` afterwards. */
export async function droppedFiles(transfer: DataTransfer): Promise<ChosenFile[]> {
  const entries = Array.from(transfer.items).flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return chosenFiles(transfer.files);
  return filesBelow(entries);
}

async function filesBelow(entries: FileSystemEntry[]): Promise<ChosenFile[]> {
  const lists = entries.map(async (entry) => {
    if (entry.isDirectory) return filesBelow(await childrenOf(entry as FileSystemDirectoryEntry));
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ name: entry.fullPath.slice(1), file }];
  });
  return (await Promise.all(lists)).flat();
}

/** A reader gives a folder's entries a hundred at a time. */
async function childrenOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const children: FileSystemEntry[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return children;
    children.push(...batch);
  }
}
