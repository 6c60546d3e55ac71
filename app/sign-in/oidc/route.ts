import { cookies } from 'next/headers';
import { redirect } from 'next/navigation';
import { beginSignOn } from '@/lib/services/people/single-sign-on';
import { PROOF_COOKIE } from './proof-cookie';

export const dynamic = 'force-dynamic';

export async function GET(): Promise<Response> {
  const flow = await beginSignOn();
  if ('refusal' in flow) redirect(`/sign-in?refused=${flow.refusal}`);
  (await cookies()).set({ ...PROOF_COOKIE, value: flow.proof, maxAge: 600 });
  redirect(flow.url);
}
