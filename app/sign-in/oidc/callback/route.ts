import { cookies } from 'next/headers';
import { redirect } from 'next/navigation';
import { applyCookies } from '@/app/_server/session';
import { finishSignOn } from '@/lib/services/people/single-sign-on';
import { PROOF_COOKIE } from '../proof-cookie';

export async function GET(request: Request): Promise<Response> {
  const store = await cookies();
  const proof = store.get(PROOF_COOKIE.name)?.value;
  store.delete(PROOF_COOKIE);
  const outcome = await finishSignOn(new URL(request.url).search, proof);
  if ('refusal' in outcome) redirect(`/sign-in?refused=${outcome.refusal}`);
  await applyCookies(outcome.cookies);
  redirect('/');
}
