import { cache } from 'react';
import { load } from '@/app/_server/doors';
import { viewCapacityHistory } from '@/lib/services/usage/capacity-history';

/** The sections of one request share one read. */
export const loadHistory = cache((cluster: string) =>
  load((actor) => viewCapacityHistory(actor, cluster)),
);
