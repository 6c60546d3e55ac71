import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import type { Logger } from 'pino';
import { type Prisma, PrismaClient } from './generated/client';

export type Database = PrismaClient;
export type Transaction = Prisma.TransactionClient;

export function createPool(connectionString: string, log: Logger): pg.Pool {
  const pool = new pg.Pool({
    connectionString,
    max: 10,
    idleTimeoutMillis: 0,
    // Prisma's adapter reads and writes times as if the session were in UTC.
    options: '-c TimeZone=UTC',
  });
  pool.on('error', (error) => log.warn(error, 'An idle database connection failed'));
  return pool;
}

export function createDatabase(pool: pg.Pool): Database {
  return new PrismaClient({
    adapter: new PrismaPg(pool),
    // The embedded database runs one transaction at a time, so the others may wait for long.
    transactionOptions: { maxWait: 120_000, timeout: 300_000 },
  });
}
