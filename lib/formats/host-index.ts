/** Finds hosts by name, in any case, and with or without their domain. */
export class HostIndex {
  private readonly byFullName = new Map<string, string>();
  private readonly byShortName = new Map<string, string[]>();

  constructor(names: Iterable<string> = []) {
    for (const name of names) this.add(name);
  }

  /** `cmp-01.a.test` is `cmp-01`, but not `cmp-01.b.test`. Undefined if several could be meant. */
  find(name: string): string | undefined {
    const wanted = name.toLowerCase();
    const exact = this.byFullName.get(wanted);
    if (exact) return exact;
    const [match, second] = (this.byShortName.get(shortNameOf(wanted)) ?? []).filter((known) => {
      const lower = known.toLowerCase();
      return lower.startsWith(`${wanted}.`) || wanted.startsWith(`${lower}.`);
    });
    return second ? undefined : match;
  }

  /** The host's name as it was first given. */
  findOrAdd(name: string): string {
    return this.find(name) ?? this.add(name);
  }

  private add(name: string): string {
    const short = shortNameOf(name.toLowerCase());
    this.byFullName.set(name.toLowerCase(), name);
    const namesakes = this.byShortName.get(short);
    if (namesakes) namesakes.push(name);
    else this.byShortName.set(short, [name]);
    return name;
  }
}

function shortNameOf(name: string): string {
  return name.split('.', 1).join('');
}
