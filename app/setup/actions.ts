'use server';

import { actSignedOut } from '@/app/_server/doors';
import { readForm } from '@/app/_server/form';
import { applyCookies } from '@/app/_server/session';
import { createFirstAdmin } from '@/lib/services/people/first-admin';

export async function createFirstAdminAction(token: string, data: FormData) {
  return actSignedOut(async () => {
    const form = readForm(data);
    const user = {
      name: form.text('name'),
      email: form.text('email'),
      password: form.raw('password'),
    };
    await applyCookies(await createFirstAdmin(token, user));
    return '/';
  });
}
