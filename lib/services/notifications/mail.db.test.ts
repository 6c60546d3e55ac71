import { expect, test } from 'vitest';
import { runtime } from '@/lib/platform/runtime';
import { user } from '@/test/allocations';
import { useRuntime, useSmtpServer } from '@/test/services';
import { countUnread, listNotifications, markRead } from './inbox';
import { mailNotification } from './mail';
import { notify } from './notify';

useRuntime();

const MARKUP = '<img src=x onerror=alert(1)> & <b>bold</b>\n.\nBcc: someone@test.example';

async function tell(whom, text, title = 'A request') {
  await runtime().db.$transaction((tx) =>
    notify(tx, { id: whom.id }, { title, text, href: '/requests/1' }),
  );
  const [newest] = await listNotifications(whom);
  return newest;
}

test('markup stays text in mail, which goes to its one reader once', async () => {
  const inbox = await useSmtpServer();
  const reviewer = await user('reviewer');
  const { id } = await tell(reviewer, MARKUP);

  inbox.isRefusing = true;
  await expect(mailNotification(id)).rejects.toThrow('Try later');
  inbox.isRefusing = false;
  await mailNotification(id);
  await mailNotification(id);
  expect(inbox.mails).toMatchObject([
    {
      subject: 'A request',
      html: false,
      recipients: [reviewer.email],
      text: `${MARKUP}\n\n${runtime().settings.url}/requests/1\n`,
    },
  ]);
});

test('the password goes to the mail server over TLS, or not at all', async () => {
  const { id } = await tell(await user('reviewer'), 'Hello');
  const credentials = 'headroom:secret@';
  const plain = await useSmtpServer({ credentials });
  await expect(mailNotification(id)).rejects.toThrow('STARTTLS');
  expect(plain).toMatchObject({ logins: [], mails: [] });

  const secured = await useSmtpServer({ credentials, offersTls: true });
  await mailNotification(id);
  expect(secured.logins).toEqual([{ password: 'secret', secure: true }]);
  expect(secured.mails).toHaveLength(1);
});

test.each([
  'New request for project =?utf-8?B?SGk=?=',
  '=?utf-8?Q?Hi?= and =?utf-8?Q?h=C3=A9?=, in a subject that is long enough to be folded twice over',
  'Café =?utf-8?B?SGk=?=',
])('the subject %s stays text', async (title) => {
  const inbox = await useSmtpServer();
  await mailNotification((await tell(await user('reviewer'), 'Hello', title)).id);
  expect(inbox.mails).toMatchObject([{ subject: title }]);
});

test.each([{ role: 'tenant' }, { disabled: true }])(
  'a mail that waits is not sent to a reader who has become %o',
  async (data) => {
    const inbox = await useSmtpServer();
    const reviewer = await user('reviewer');
    const { id } = await tell(reviewer, 'For reviewers');
    await runtime().db.user.update({ where: { id: reviewer.id }, data });
    await mailNotification(id);
    expect(inbox.mails).toEqual([]);
  },
);

test('reading marks only what was on the page, and only for its reader', async () => {
  const [reader, other] = [await user('tenant'), await user('tenant')];
  await tell(other, 'Theirs');
  const { at } = await tell(reader, 'Seen');
  await tell(reader, 'Not seen');
  await markRead(reader, at);
  expect([await countUnread(reader), await countUnread(other)]).toEqual([1, 1]);
});
