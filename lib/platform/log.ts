import pino, { type Logger } from 'pino';
import { currentRequest } from './request';

/** One JSON object a line, on standard error. */
export function createLog(level: string): Logger {
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      mixin: () => ({ requestId: currentRequest()?.id }),
    },
    pino.destination(2),
  );
}
