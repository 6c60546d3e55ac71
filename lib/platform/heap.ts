import { setFlagsFromString } from 'node:v8';

/** With memory to spare, V8 lets a heap grow to four times what is in use before it collects. */
export function keepHeapsSmall(): void {
  setFlagsFromString('--heap-growing-percent=100');
}
