import type { ClientBase } from 'pg';

/** For work that is below Prisma, on a schema that may not be this release's. */
export async function inTransaction<T>(client: ClientBase, work: () => Promise<T>): Promise<T> {
  await client.query('BEGIN');
  try {
    const result = await work();
    await client.query('COMMIT');
    return result;
  } catch (error) {
    // A connection that is lost has rolled back anyway, and the first error says why.
    await client.query('ROLLBACK').catch(() => {});
    throw error;
  }
}
