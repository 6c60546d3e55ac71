import { expect, test } from 'vitest';
import { toCsv } from './csv-writer';

test('quotes what needs it, and leaves unknown values empty', () => {
  expect(toCsv([['ci, "große"', -1.5, null, 'two\nlines']])).toBe(
    '\uFEFF"ci, ""große""",-1.5,,"two\nlines"\r\n',
  );
});

test.each(['=cmd()', '+1+1', '-2+3', '@SUM(A1)', ' =cmd()', '\tx', '=a\nb'])(
  '%j stays text in a spreadsheet',
  (text) => expect(toCsv([[text]])).toBe(`\uFEFF"'${text}"\r\n`),
);
