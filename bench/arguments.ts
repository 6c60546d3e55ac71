import { resolve } from 'node:path';

/** npm runs scripts in the project, not where the user stands. */
export function userPath(path: string): string {
  return resolve(process.env.INIT_CWD ?? '.', path);
}

/** The first argument as a path. */
export function argumentPath(): string | undefined {
  const [path] = process.argv.slice(2);
  return path && userPath(path);
}
