import { once } from 'node:events';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { privateAuthority } from './certificates';

/** A real SMTP server on loopback. `url` is for HEADROOM_SMTP_URL. */
export async function startSmtpServer({ credentials = '', offersTls = false } = {}) {
  const inbox = { mails: [], logins: [], isRefusing: false };
  const authority = privateAuthority();
  const server = new SMTPServer({
    ...authority.issue('127.0.0.1'),
    disabledCommands: offersTls ? [] : ['STARTTLS'],
    authOptional: true,
    allowInsecureAuth: true,
    onAuth({ username, password }, { secure }, done) {
      inbox.logins.push({ password, secure });
      done(null, { user: username });
    },
    disableReverseLookup: true,
    async onData(stream, { envelope }, done) {
      const mail = await simpleParser(stream, { skipTextToHtml: true });
      if (inbox.isRefusing) return done(new Error('Try later'));
      inbox.mails.push({ ...mail, recipients: envelope.rcptTo.map(({ address }) => address) });
      done();
    },
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const trust = new URLSearchParams({ 'tls.ca': authority.pem });
  const url = `smtp://${credentials}127.0.0.1:${server.server.address().port}?${trust}`;
  return { inbox, url, close: () => server.close() };
}
