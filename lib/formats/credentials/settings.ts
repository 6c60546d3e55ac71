import { invalid } from '@/lib/model/errors';

/** One cloud's settings under their `clouds.yaml` names, such as `auth_url`. */
export type Settings = Map<string, Setting>;

interface Setting {
  /** How the file spells it, for messages. */
  key: string;
  /** Null when only running the file would tell, as with a prompt for a password. */
  value: string | null;
}

/** The value of the first of the names that is set. */
export function settingOf(settings: Settings, ...names: string[]): string | undefined {
  const setting = names.map((name) => settings.get(name)).find((each) => each !== undefined);
  if (setting?.value !== null) return setting?.value;
  throw invalid(
    `${setting.key} comes from a command, a condition or another variable, and Headroom does not run the file. Write its value out.`,
  );
}

export function interfaceOf(settings: Settings): string | undefined {
  const given = settingOf(settings, 'interface', 'endpoint_type');
  return given && plainInterface(given);
}

/** Older files say `publicURL`. */
export function plainInterface(text: string): string {
  return text.toLowerCase().replace(/url$/, '');
}
