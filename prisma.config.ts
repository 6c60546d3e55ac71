import { defineConfig } from 'prisma/config';

// Generating never runs Prisma's schema engine, yet fails if the engine could not be downloaded.
// Naming any existing file lets it work offline.
if (process.argv.includes('generate')) process.env.PRISMA_SCHEMA_ENGINE_BINARY ??= process.execPath;

export default defineConfig({
  schema: 'prisma',
  migrations: { path: 'prisma/migrations' },
});
