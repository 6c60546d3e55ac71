import { runtime } from '@/lib/platform/runtime';

/** The address that people open, for examples that can be pasted. */
export function consoleUrl(): string {
  return runtime().settings.url;
}
