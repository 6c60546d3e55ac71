import { handleMetrics } from '@/lib/api/metrics';

export const GET = handleMetrics;
