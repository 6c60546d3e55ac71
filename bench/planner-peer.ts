import { execFileSync } from 'node:child_process';
import { z } from 'zod';

const answerSchema = z.object({ value: z.number().nullable(), seconds: z.number() });
export type PeerAnswer = z.output<typeof answerSchema>;

/** Runs another planner on an instance file. Null if it fails, or prints no value and seconds. */
export function askPeer(command: string, path: string): PeerAnswer | null {
  const [program = '', ...rest] = command.split(' ');
  try {
    const output = execFileSync(program, [...rest, path], { encoding: 'utf8' });
    return answerSchema.parse(JSON.parse(output));
  } catch {
    return null;
  }
}

export function geometricMean(values: number[]): number {
  return Math.exp(values.reduce((total, value) => total + Math.log(value), 0) / values.length);
}
