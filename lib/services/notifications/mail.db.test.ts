import { once } from 'node:events';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { expect, onTestFinished, test } from 'vitest';
import { runtime } from '@/lib/platform/runtime';
import { user } from '@/test/allocations';
import { useRuntime } from '@/test/services';
import { countUnread, listNotifications, markRead } from './inbox';
import { mailNotification } from './mail';
import { notify } from './notify';

useRuntime();

const MARKUP = '<img src=x onerror=alert(1)> & <b>bold</b>\n.\nBcc: someone@test.example';

async function smtpServer() {
  const inbox = { mails: [], isRefusing: false };
  const server = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    async onData(stream, { envelope }, done) {
      const mail = await simpleParser(stream, { skipTextToHtml: true });
      if (inbox.isRefusing) return done(new Error('Try later'));
      inbox.mails.push({ ...mail, recipients: envelope.rcptTo.map(({ address }) => address) });
      done();
    },
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  runtime().settings.mail = {
    url: `smtp://127.0.0.1:${server.server.address().port}`,
    from: 'headroom@test.example',
  };
  onTestFinished(() => {
    runtime().settings.mail = undefined;
    server.close();
  });
  return inbox;
}

async function tell(whom, text) {
  await runtime().db.$transaction((tx) =>
    notify(tx, { id: whom.id }, { title: 'A request', text, href: '/requests/1' }),
  );
  const [newest] = await listNotifications(whom);
  return newest;
}

test('markup stays text in mail, which goes to its one reader once', async () => {
  const inbox = await smtpServer();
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

test('reading marks only what was on the page, and only for its reader', async () => {
  const [reader, other] = [await user('tenant'), await user('tenant')];
  await tell(other, 'Theirs');
  const { at } = await tell(reader, 'Seen');
  await tell(reader, 'Not seen');
  await markRead(reader, at);
  expect([await countUnread(reader), await countUnread(other)]).toEqual([1, 1]);
});
