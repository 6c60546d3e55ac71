const decimal = new Intl.NumberFormat('en-US', { maximumFractionDigits: 2 });

export function formatNumber(value: number): string {
  return decimal.format(value);
}

export function formatMiB(mebibytes: number): string {
  const size = Math.abs(mebibytes);
  if (size >= 1024 ** 2) return `${formatNumber(mebibytes / 1024 ** 2)} TiB`;
  if (size >= 1024) return `${formatNumber(mebibytes / 1024)} GiB`;
  return `${formatNumber(mebibytes)} MiB`;
}

export function formatPageSize(sizeKiB: number): string {
  return sizeKiB < 1024 ? `${sizeKiB} KiB` : formatMiB(sizeKiB / 1024);
}

/** `count(1, 'host')` is "1 host", and `count(1200, 'host')` is "1,200 hosts". */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  const shown = formatNumber(amount);
  return `${shown} ${shown === '1' ? singular : plural}`;
}

const conjunction = new Intl.ListFormat('en-GB');

/** "a, b and c", or "a, b and 7 more" past `limit` names. */
export function listNames(names: readonly string[], limit = 8): string {
  if (names.length <= limit) return conjunction.format(names);
  return `${names.slice(0, limit).join(', ')} and ${formatNumber(names.length - limit)} more`;
}

/** "45 s", "12 min" or "1 h 5 min". */
export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return `${minutes} min`;
  const hours = `${Math.floor(minutes / 60)} h`;
  return minutes % 60 === 0 ? hours : `${hours} ${minutes % 60} min`;
}
