import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  DEFAULT_API_DATABASE,
  DEFAULT_CELL_DATABASE,
  QUERY_FILE,
  queryScript,
} from '@/lib/formats/nova-database/query';
import { writeTemplate } from '@/lib/formats/table/templates';
import { notFound } from '@/lib/model/errors';
import { COLLECT_SCRIPT } from '@/lib/model/import-preview';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { authorise } from '../access';
import { listClusterNames } from '../inventory/clusters';
import { readCluster } from '../store/read-cluster';

/** A table to fill in, the script that collects hosts' files, or the query for Nova's database. */
export async function getTemplate(actor: Actor, name: string): Promise<Blob> {
  authorise(actor, 'configure');
  if (name === COLLECT_SCRIPT) {
    const script = await readFile(join(runtime().root, 'scripts', COLLECT_SCRIPT), 'utf8');
    return new Blob([script], { type: 'text/x-shellscript' });
  }
  if (name === QUERY_FILE)
    return new Blob([queryScript(DEFAULT_API_DATABASE, [DEFAULT_CELL_DATABASE])], {
      type: 'application/sql',
    });
  const template = await writeTemplate(name, new Date());
  if (!template) throw notFound('That template');
  return template;
}

/** The names that the collecting script takes, which a shell leaves as they are. None for a new cluster. */
export async function hostsToCollect(actor: Actor, cluster: string): Promise<string[]> {
  authorise(actor, 'configure');
  if (!(await listClusterNames(actor)).includes(cluster)) return [];
  const { hosts } = (await readCluster({ name: cluster })).state;
  return hosts.map(({ name }) => name).filter((name) => /^\w[\w.-]*$/.test(name));
}
