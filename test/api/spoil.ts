import { resolve } from './client';

/* Makes bad bodies from a JSON schema: each differs from a good one in one field. */

/** Deeper than any recursive walk survives. */
export const DEEP = `${'['.repeat(15_000)}${']'.repeat(15_000)}`;
const OF_EACH_TYPE = { string: '"text"', number: '1', boolean: 'true', array: '[]', object: '{}' };
const HERE = '<the bad value>';

function optionsOf(schema) {
  const node = resolve(schema);
  return (node.anyOf ?? node.oneOf)?.flatMap(optionsOf) ?? [node];
}

/** As JSON text, since some of them cannot be made by `JSON.stringify`. */
function badValues(options) {
  const types = options.flatMap(({ type }) => (type === 'integer' ? 'number' : type));
  const wrongTypes = Object.entries(OF_EACH_TYPE).filter(([type]) => !types.includes(type));
  return [
    ...wrongTypes.map(([, text]) => text),
    ...(types.includes('null') ? [] : ['null']),
    ...(types.includes('string') ? ['"a\\u0000b"', '"\\ud800"', `"${'x'.repeat(20_000)}"`] : []),
    ...(types.includes('number') ? ['1e999', '-1e999'] : []),
    ...(options.some(({ type }) => type === 'integer') ? ['1e30', '-1', '0.5'] : []),
    ...(options.some(({ items }) => items && Object.keys(items).length === 0) ? [] : [DEEP]),
  ];
}

/** The least value that the schema allows. */
function sample(schema) {
  const [node] = optionsOf(schema);
  if (node.const !== undefined || node.enum) return node.const ?? node.enum[0];
  if (node.type === 'object')
    return Object.fromEntries(
      (node.required ?? []).map((key) => [key, sample(node.properties[key])]),
    );
  if (node.type === 'array') return node.minItems ? [sample(node.items)] : [];
  if (node.type === 'string') return sampleText(node);
  return node.type === 'boolean' || Math.max(1, node.minimum ?? 1);
}

function sampleText({ format, examples, pattern = '', minLength = 1 }) {
  if (format === 'uri') return 'https://example.test';
  if (format === 'email') return 'someone@example.test';
  if (examples) return examples[0];
  const texts = [
    'x'.repeat(Math.max(1, minLength)),
    '22:00',
    '00000000-0000-4000-8000-000000000000',
  ];
  return texts.find((text) => new RegExp(pattern, 'u').test(text)) ?? 'x';
}

/** Gives the field at fault, and the body as text. `wrap` puts a value in this schema's place. */
export function* spoiledBodies(schema, path = [], wrap = (value) => value) {
  const options = optionsOf(schema);
  // A schema with no type takes anything, or leaves the check to the service.
  if (options.some(({ type }) => type === undefined)) return;
  const field = path.join('.') || 'body';
  for (const bad of badValues(options))
    yield { field, text: JSON.stringify(wrap(HERE)).replace(`"${HERE}"`, () => bad) };

  for (const node of options) {
    if (node.type === 'array')
      yield* spoiledBodies(node.items, [...path, 0], (item) => wrap([item]));
    if (node.type !== 'object') continue;
    const good = sample(node);
    const put = (key) => (value) => wrap({ ...good, [key]: value });
    const at = (key) => [...path, key];
    for (const [key, child] of Object.entries(node.properties ?? {}))
      yield* spoiledBodies(child, at(key), put(key));
    // Without its only field, a body no longer tells which of several kinds it is.
    const required = options.length > 1 && node.required?.length === 1 ? [] : node.required;
    for (const key of required ?? [])
      yield { field: at(key).join('.'), text: JSON.stringify(put(key)(undefined)) };
    if (node.additionalProperties === false)
      yield { field: at('nonsense').join('.'), text: JSON.stringify(put('nonsense')(1)) };
    else if (node.additionalProperties)
      yield* spoiledBodies(node.additionalProperties, at('key'), put('key'));
  }
}
