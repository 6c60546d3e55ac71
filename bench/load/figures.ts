import { groupBy } from '@/lib/model/collections';

export interface Figure {
  name: string;
  value: number;
  unit: 'ms' | 's' | 'MB';
  /** The part of it until the server had sent its last byte. */
  serverMs?: number;
  /** It must stay below this. */
  target?: number;
  /** It shows what the data costs, so it must grow no faster than the data. */
  scales?: boolean;
}

/** Collects the figures of every size, and prints each against its target. */
export class Figures {
  private readonly all: (Figure & { hosts: number })[] = [];

  constructor(private readonly sizes: number[]) {}

  add(hosts: number, figure: Figure): void {
    this.all.push({ ...figure, hosts });
    console.error(`${hosts} hosts: ${figure.name}: ${format(figure)}`);
  }

  /** A Markdown table, and how many of its rows miss a target. */
  toTable(): { table: string; misses: number } {
    const rows = Array.from(
      groupBy(this.all, ({ name }) => name),
      ([name, figures]) => {
        const bySize = this.sizes.map((size) => figures.find(({ hosts }) => hosts === size));
        const [first, last] = [figures[0], figures.at(-1)];
        const compared = first?.scales && last && last !== first;
        const growth = compared ? last.value / first.value : undefined;
        const faults = [
          figures.some(({ value, target = Infinity }) => !(value < target)) && 'MISSED',
          compared && last.value / first.value > last.hosts / first.hosts && 'OUTGROWS THE DATA',
        ].filter((fault) => typeof fault === 'string');
        const target = last?.target && `under ${format({ value: last.target, unit: last.unit })}`;
        const cells = [
          name,
          ...bySize.map((figure) => (figure ? format(figure) : '')),
          growth ? `× ${growth.toFixed(1)}` : '',
          target || '',
          faults.join(', ') || (target || growth ? 'met' : ''),
        ];
        return { cells, isMiss: faults.length > 0 };
      },
    );
    const sizes = this.sizes.map((size) => `${size.toLocaleString('en')} hosts`);
    const header = ['Figure', ...sizes, 'Growth', 'Target', 'Verdict'];
    return {
      table: toMarkdown([header, ...rows.map(({ cells }) => cells)]),
      misses: rows.filter(({ isMiss }) => isMiss).length,
    };
  }
}

function format({ value, unit, serverMs }: Pick<Figure, 'value' | 'unit' | 'serverMs'>): string {
  const digits = (amount: number) =>
    amount.toLocaleString('en', { maximumFractionDigits: unit === 's' ? 1 : 0 });
  return `${digits(value)} ${unit}${serverMs === undefined ? '' : ` (${digits(serverMs)})`}`;
}

function toMarkdown([header = [], ...rows]: string[][]): string {
  const widths = header.map((title, column) =>
    Math.max(title.length, ...rows.map((cells) => cells[column]?.length ?? 0)),
  );
  const line = (cells: string[]) =>
    `| ${widths.map((width, column) => (cells[column] ?? '').padEnd(width)).join(' | ')} |`;
  return [header, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}
