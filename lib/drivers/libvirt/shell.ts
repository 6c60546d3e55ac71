/** One word of a POSIX shell, whatever the text holds. */
function quoted(text: string | number): string {
  return `'${String(text).replaceAll("'", "'\\''")}'`;
}

/** A line of a script. Each value is quoted, and a list gives a word for each of its items. */
export function sh(parts: TemplateStringsArray, ...values: (string | number | string[])[]): string {
  const words = values.map((value) => [value].flat().map(quoted).join(' '));
  return String.raw({ raw: parts }, ...words);
}

/** The value after `label:` in what virsh or the kernel prints. */
export function fieldOf(text: string, label: string): string | undefined {
  const line = text.split('\n').find((each) => each.startsWith(`${label}:`));
  return line?.slice(label.length + 1).trim();
}
