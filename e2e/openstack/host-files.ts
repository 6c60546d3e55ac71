import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { labHostFiles } from '@/test/lab-files';
import { labSchedulerConf } from '@/test/labs/openstack';

const { HEADROOM_TEST_HOST_FILES: folder, HEADROOM_SHARED_DIR: shared = '../shared' } = process.env;

/** With no folder of host files named, the cloud is taken to be the lab. */
export const IS_LAB = !folder;

export function hostFiles() {
  if (IS_LAB) {
    const path = join(shared, 'openstack-lab/exports/expected.json');
    const [_scheduler, ...ofHosts] = labHostFiles(JSON.parse(readFileSync(path, 'utf8')));
    return [labSchedulerConf(), ...ofHosts];
  }
  return readdirSync(folder, { recursive: true })
    .filter((name) => statSync(join(folder, name)).isFile())
    .map((name) => ({ name, bytes: readFileSync(join(folder, name)) }));
}
