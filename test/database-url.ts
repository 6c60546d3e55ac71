import { inject } from 'vitest';

/** This worker's own database, which the files that it runs use one after another. */
export function databaseUrl() {
  return inject('databaseUrls')[Number(process.env.VITEST_POOL_ID) - 1];
}
