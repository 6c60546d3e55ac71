import { invalid } from '@/lib/model/errors';
import { formatMiB, formatNumber } from '@/lib/model/words';
import { MAX_COMPRESSION, MAX_FILES, MAX_UNPACKED_BYTES } from '../limits';

/** Below this, any compression is harmless. */
const FREE_BYTES = 32 * 1024 ** 2;

/** Small enough that one chunk of a bomb unpacks to no more than 16 MiB. */
const CHUNK_BYTES = 16 * 1024;

/** Counts what really comes out of archives, since the sizes that they state may lie. */
export class UnpackBudget {
  private packedBytes = 0;
  private unpackedBytes = 0;
  private files = 0;

  feed(bytes: Uint8Array, push: (chunk: Uint8Array, isLast: boolean) => void): void {
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
      const chunk = bytes.subarray(start, start + CHUNK_BYTES);
      this.packedBytes += chunk.length;
      push(chunk, start + CHUNK_BYTES >= bytes.length);
    }
  }

  addBytes(count: number): void {
    this.unpackedBytes += count;
    if (this.unpackedBytes > MAX_UNPACKED_BYTES) {
      throw invalid(
        `It unpacks to more than the limit of ${formatMiB(MAX_UNPACKED_BYTES / 2 ** 20)}.`,
      );
    }
    if (this.unpackedBytes > FREE_BYTES + MAX_COMPRESSION * this.packedBytes) {
      throw invalid(
        `It unpacks to more than ${MAX_COMPRESSION} times its size, which is the limit.`,
      );
    }
  }

  addFile(): void {
    if (++this.files <= MAX_FILES) return;
    throw invalid(`There are more files than the limit of ${formatNumber(MAX_FILES)}.`);
  }
}
