import { formatMiB, formatNumber, listNames } from '@/lib/model/words';
import { describeUnmodelled } from '@/lib/scheduler/unmodelled';
import { type ClassRoom, fitsInFull, type Sizes } from './class-room';

export interface Verdict {
  words: string;
  isGood: boolean;
}

/** `isAsked` judges a request, and otherwise only whether anything is left. */
export function judgeClass(room: ClassRoom, isAsked: boolean): Verdict {
  const hasRoom = isAsked ? fitsInFull(room) : room.fits.vms > 0;
  if (isInDoubt(room, hasRoom)) return { words: 'Cannot tell', isGood: false };
  if (hasRoom) return { words: isAsked ? 'Fits' : 'Has room', isGood: true };
  return { words: room.fits.vms > 0 ? 'Only in part' : 'None left', isGood: false };
}

function isInDoubt({ unmodelled, isPartlyKnown }: ClassRoom, hasRoom: boolean): boolean {
  return hasRoom ? unmodelled.length > 0 : isPartlyKnown;
}

/** Whether the cloud can place all that a request would allow, with a line for each class that cannot. */
export function judgeRequest(rooms: ClassRoom[]): Verdict & { details: string[] } {
  const refuse = (words: string, details: string[] = []) => ({ words, details, isGood: false });
  if (rooms.length === 0) return refuse('The cluster has no flavor that the project could use.');
  const short = rooms.filter((room) => !fitsInFull(room));
  const details = short.map(describePart);
  if (rooms.some(({ asked }) => asked === null))
    return refuse('Not in full. The request sets no limit on VMs, vCPUs or memory.', details);
  const tooSmall = short.filter(({ isPartlyKnown }) => !isPartlyKnown).map(({ name }) => name);
  if (tooSmall.length > 0) {
    const words = `Not in full. There is too little room in ${listNames(tooSmall)} for all that the quota would allow.`;
    const roomy = rooms.filter((room) => judgeClass(room, true).isGood).map(({ name }) => name);
    return refuse(roomy.length > 0 ? `${words} It fits in ${listNames(roomy)}.` : words, details);
  }
  if (short.length > 0) return refuse('Cannot tell. Some hosts are only partly known.', details);
  const unmodelled = [...new Set(rooms.flatMap((room) => room.unmodelled))];
  if (unmodelled.length > 0)
    return refuse(`Cannot tell. There is room, but ${describeUnmodelled(unmodelled, 'it')}`);
  return { words: 'Yes. There is room in every class that it could use.', details, isGood: true };
}

function describePart({ name, best, asked, fits, isPartlyKnown }: ClassRoom): string {
  if (!best) return `${name} has no flavor to offer.`;
  const unpromised = best.promised > 0 ? ', beyond what other projects were promised' : '';
  if (fits.vms === 0 && !isPartlyKnown) return `${name} has no room${unpromised}.`;
  const part = (size: keyof Sizes, format: (amount: number) => string) =>
    asked ? `${format(fits[size])} of ${format(asked[size])}` : format(fits[size]);
  const parts = [
    `${part('vms', formatNumber)} VMs`,
    `${part('vcpus', formatNumber)} vCPUs`,
    part('memoryMiB', formatMiB),
  ];
  return `${name} has room for ${isPartlyKnown ? 'at least ' : ''}${listNames(parts)}${unpromised}.`;
}
