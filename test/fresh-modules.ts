import { vi } from 'vitest';

// Each file gets our modules anew, with its own mocks, while the packages stay loaded.
vi.resetModules();
