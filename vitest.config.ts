import { defineConfig } from 'vitest/config';

const resolve = { alias: { '@': import.meta.dirname } };

export default defineConfig({
  test: {
    projects: [
      {
        resolve,
        test: {
          name: 'unit',
          include: ['{lib,bench,components}/**/*.test.ts', 'test/*.test.ts'],
          exclude: ['**/*.db.test.ts'],
          maxWorkers: 2,
          // The code under test is pure, and loading it anew for each file takes a third of the time.
          isolate: false,
          testTimeout: 60_000,
        },
      },
      {
        resolve,
        test: {
          name: 'database',
          include: ['lib/**/*.db.test.ts'],
          globalSetup: 'test/database-server.ts',
          setupFiles: 'test/fresh-modules.ts',
          maxWorkers: 2,
          isolate: false,
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      {
        resolve,
        // Needs the KVM lab, which its files take turns with.
        test: {
          name: 'libvirt',
          include: ['test/libvirt/*.test.ts'],
          globalSetup: 'test/database-server.ts',
          maxWorkers: 1,
          sequence: { groupOrder: 2 },
          testTimeout: 900_000,
          hookTimeout: 600_000,
        },
      },
      {
        resolve,
        // Needs material that is not part of the project, or programs such as virsh.
        test: {
          name: 'external',
          include: ['test/external/**/*.test.ts'],
          sequence: { groupOrder: 1 },
          testTimeout: 120_000,
        },
      },
    ],
  },
});
