import { resolve } from 'node:path';

/** The first argument as a path. npm runs scripts in the project, not where the user stands. */
export function argumentPath(): string | undefined {
  const [path] = process.argv.slice(2);
  return path && resolve(process.env.INIT_CWD ?? '.', path);
}
