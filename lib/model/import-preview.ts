/** What an import would do, or has done. */
export interface ImportPreview {
  cluster: string;
  createsCluster: boolean;
  changes: { what: string; added: number; changed: number; removed: number; unchanged: number }[];
  /** What was read from each file. */
  files: { name: string; summary: string[] }[];
  /** What was assumed, left out, or deserves a second look. */
  notes: string[];
  /** Sent back with the import, which is refused if it would now do something else. */
  fingerprint: string;
}
