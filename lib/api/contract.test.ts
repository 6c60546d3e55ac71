import { expect, test } from 'vitest';
import { outlineOperations } from './outline';

function describeFields(where, fields) {
  return fields.map(
    ({ path, type, required }) => `  ${where} ${path}${required ? '' : '?'}: ${type}`,
  );
}

/** Requests share the model's schemas, so a change there could break clients unnoticed. */
test('the API is as published: add to contract.txt with `vitest -u`, and take nothing away', async () => {
  const lines = outlineOperations().flatMap((operation) => [
    `${operation.id}: ${operation.method} ${operation.path} (${operation.role}) ${operation.status}`,
    ...describeFields('query', operation.query),
    ...operation.bodies.flatMap(({ fields }) => describeFields('body', fields)),
    ...describeFields('reply', operation.reply),
  ]);
  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('../../test/api/contract.txt');
});
