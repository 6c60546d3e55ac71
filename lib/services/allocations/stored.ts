import { type Allocation, allocationSchema } from '@/lib/model/allocation';
import { parseStored } from '../store/stored-json';

/** What a request asks for or was granted, or what an event of a project's history records. */
export function storedAllocation(value: unknown): Allocation {
  return parseStored(allocationSchema, value, 'allocation');
}
