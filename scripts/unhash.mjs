import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/*
 * Turbopack reaches external packages through symbolic links with hashed names, such as
 * .next/node_modules/pg-0123456789abcdef, and `npm pack` drops links. Point the build at the
 * packages' real names instead.
 */

const LINKS = '.next/node_modules';
const SERVER = '.next/server';
const HASH = /-[0-9a-f]{16}$/;

const hashedNames = (existsSync(LINKS) ? readdirSync(LINKS) : []).flatMap((name) =>
  name.startsWith('@') ? readdirSync(join(LINKS, name)).map((member) => `${name}/${member}`) : name,
);

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
for (const name of hashedNames.map((hashed) => hashed.replace(HASH, ''))) {
  if (!dependencies[name])
    throw new Error(`${name} is loaded at run time, so it must be in dependencies.`);
}

for (const file of readdirSync(SERVER, { recursive: true, encoding: 'utf8' })) {
  if (!file.endsWith('.js')) continue;
  const path = join(SERVER, file);
  let code = readFileSync(path, 'utf8');
  for (const hashed of hashedNames) code = code.replaceAll(hashed, hashed.replace(HASH, ''));
  writeFileSync(path, code);
}
