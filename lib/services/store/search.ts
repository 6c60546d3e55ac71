type Contains = { contains: string; mode: 'insensitive' };

/** A Prisma filter for rows in which any of the columns contains the text, taken literally. */
export function containing<Column extends string>(
  text: string,
  columns: Column[],
): { OR?: Partial<Record<Column, Contains>>[] } {
  const literal = text
    .trim()
    .replaceAll('\0', '')
    .replace(/[\\%_]/g, '\\$&');
  if (literal === '') return {};
  const match: Contains = { contains: literal, mode: 'insensitive' };
  return { OR: columns.map((column) => ({ [column]: match }) as Record<Column, Contains>) };
}
