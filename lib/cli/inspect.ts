import { describeReading, readFile, summariseReading } from '@/lib/formats/read-file';
import { loadFile, printJson } from './io';

export function inspect(paths: string[], options: { json?: boolean }): void {
  const readings = paths.map(loadFile).map(({ name, bytes }) => readFile(name, bytes));
  if (options.json) {
    const described = readings.map((reading) => describeReading(reading));
    printJson(described.length === 1 ? described[0] : described);
    return;
  }
  for (const reading of readings)
    console.log([reading.file, ...summariseReading(reading)].join('\n  '));
}
