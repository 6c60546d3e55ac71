import { expect, test } from 'vitest';
import { keepNumbering, uniformCells } from './layout';

const layout = { cellCount: 2, coresPerCell: 1, threadsPerCore: 2, memoryMiBPerCell: 2048 };
const imported = [
  { id: 0, cores: [[0, 1]], memoryMiB: 1024, pages: [] },
  { id: 8, cores: [[2, 3]], memoryMiB: 1024, pages: [] },
];

test('a change of memory alone keeps the numbers of nodes and CPUs', () => {
  expect(keepNumbering(uniformCells(layout), imported)).toEqual(
    imported.map((cell) => ({ ...cell, memoryMiB: 2048 })),
  );
});

test("any other change numbers every core's first thread, then the second", () => {
  const cells = keepNumbering(uniformCells({ ...layout, coresPerCell: 2 }), imported);
  expect(cells.map(({ cores }) => cores)).toEqual([
    [
      [0, 4],
      [1, 5],
    ],
    [
      [2, 6],
      [3, 7],
    ],
  ]);
});
