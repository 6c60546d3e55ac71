'use server';

import { act } from '@/app/_server/doors';
import { readForm } from '@/app/_server/form';
import { createUser, deleteUser, updateUser } from '@/lib/services/people/users';

export async function saveUserAction(id: string | null, data: FormData) {
  return act(async (actor) => {
    const form = readForm(data);
    const user = {
      name: form.text('name'),
      role: form.text('role'),
      password: form.raw('password') || undefined,
    };
    if (id === null) await createUser(actor, { ...user, email: form.text('email') });
    else
      await updateUser(
        actor,
        id,
        { ...user, disabled: form.flag('disabled') },
        form.revision ?? -1,
      );
    return '/users';
  });
}

export async function deleteUserAction(id: string) {
  return act(async (actor) => {
    await deleteUser(actor, id);
    return '/users';
  });
}
