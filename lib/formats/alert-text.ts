import { ALERT_LABELS, type AlertMessage } from '@/lib/model/alert';
import { formatNumber } from '@/lib/model/words';

const MOST_LINES = 20;
const LONGEST_LINE = 400;

/** Plain text, for the bell and for mail. */
export function bodyOf({ event, alerts, switchedOff }: AlertMessage): string {
  if (event === 'test') return 'Alerts will arrive like this.';
  if (switchedOff)
    return 'This kind of alert has been switched off. Nothing is known to have improved.';
  const lines = alerts.slice(0, MOST_LINES).map(({ title, text }) => {
    if (event === 'alert.ended') return `No longer so: ${title}.`;
    return (alerts.length === 1 ? text : `${title}. ${text}`).slice(0, LONGEST_LINE);
  });
  if (alerts.length > MOST_LINES)
    lines.push(`And ${formatNumber(alerts.length - MOST_LINES)} more.`);
  return lines.join('\n');
}

/**
 * The `text` that Slack and Mattermost show. Whatever holds a name stands in a code block, where
 * neither reads markup or mentions. Slack reads `<…>` even there, so that is escaped.
 */
export function chatTextOf(message: AlertMessage): string {
  const { event, kind, title, url } = message;
  const label = kind && ALERT_LABELS[kind];
  const heading = {
    'alert.began': `Alert: ${label}`,
    'alert.ended': `${message.switchedOff ? 'Switched off' : 'Ended'}: ${label}`,
    test: 'Test',
  };
  const quoted = `${title}\n${bodyOf(message)}`
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('`', "'");
  return [heading[event], '```', quoted, '```', url].join('\n');
}
