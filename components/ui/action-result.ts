import type { ErrorCode } from '@/lib/model/errors';

export interface Failure {
  code: ErrorCode | 'fault';
  message: string;
  field?: string;
  details: string[];
}

/** What a server action gives back: nothing when it worked. */
export type ActionResult = Failure | undefined;

export const UNREACHABLE: Failure = {
  code: 'fault',
  message: 'The server did not answer. Check whether the change was made before you try again.',
  details: [],
};
