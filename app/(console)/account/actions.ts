'use server';

import { act } from '@/app/_server/doors';
import { readForm } from '@/app/_server/form';
import { applyCookies } from '@/app/_server/session';
import { changeOwnPassword } from '@/lib/services/people/sessions';

export async function changePasswordAction(data: FormData) {
  return act(async (actor) => {
    const form = readForm(data);
    await applyCookies(
      await changeOwnPassword(actor, {
        current: form.raw('current'),
        password: form.raw('password'),
      }),
    );
    return '/account?changed';
  });
}
