import { handleCallback } from '@/lib/api/callback';

export const POST = handleCallback;
