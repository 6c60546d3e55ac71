import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

/* Finds every door in the source and in the build, and knocks on one as a browser would. */

const { encodeReply } = createRequire(import.meta.url)(
  'next/dist/compiled/react-server-dom-turbopack/client.edge',
);

function filesNamed(name) {
  return readdirSync('app', { recursive: true }).filter(
    (path) => path === name || path.endsWith(`/${name}`),
  );
}

function patternOf(file) {
  const folders = file.split('/').slice(0, -1);
  return `/${folders.filter((folder) => !folder.startsWith('(')).join('/')}`;
}

export function findPages() {
  return filesNamed('page.tsx').map(patternOf);
}

export function findRoutes() {
  return filesNamed('route.ts').flatMap((file) => {
    const methods = readFileSync(`app/${file}`, 'utf8').matchAll(
      /^export .*?\b(GET|POST|PUT|PATCH|DELETE|OPTIONS)\b/gm,
    );
    return Array.from(methods, ([, method]) => `${method} ${patternOf(file)}`);
  });
}

/** Each with the page that it is posted to, and the names and types of its parameters. */
export function findActions() {
  const manifest = JSON.parse(readFileSync('.next/server/server-reference-manifest.json', 'utf8'));
  return Object.entries(manifest.node).map(([id, { filename, exportedName: name, workers }]) => {
    const [, list = ''] =
      new RegExp(`function ${name}\\(([^)]*)\\)`).exec(readFileSync(filename, 'utf8')) ?? [];
    const flat = list.replace(/\{[^}]*\}/g, 'object');
    const parameters = flat
      .split(',')
      .flatMap((each) => (each.trim() ? [each.trim().split(/\??: /)] : []));
    return { id, name, parameters, page: patternOf(Object.keys(workers)[0].replace('app/', '')) };
  });
}

export function fill(pattern, segments) {
  return pattern.replace(/\[+(?:\.\.\.)?(\w+)\]+/g, (_, name) => segments[name]);
}

/** Gives the whole reply, and the code of the failure in it if there is one. */
export async function callAction(request, { id }, url, args) {
  const encoded = new Response(await encodeReply(args));
  const response = await request.post(url, {
    headers: { 'next-action': id, 'content-type': encoded.headers.get('content-type') },
    data: Buffer.from(await encoded.arrayBuffer()),
    maxRedirects: 0,
  });
  const text = await response.text();
  return { text, status: response.status(), code: /\{"code":"([\w-]+)","message"/.exec(text)?.[1] };
}
