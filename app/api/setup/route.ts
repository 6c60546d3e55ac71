import { handleSetup } from '@/lib/api/setup';

export const POST = handleSetup;
