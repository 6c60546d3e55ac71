import { ArrowDown, ArrowUp } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { CsvCell } from '@/lib/formats/csv-writer';
import {
  type Listing,
  type ListQuery,
  matchingRows,
  PAGE_SIZE,
  type Page,
  pageOf,
} from '@/lib/model/listing';
import { formatNumber } from '@/lib/model/words';
import { param, type SearchParams, withQuery } from '../paths';
import { ButtonLink } from './Button';
import { Empty, TableFrame } from './layout';
import { CsvLabel, SaveCsvNow } from './SaveCsv';
import { SearchBox } from './SearchBox';

export interface Column<Row> {
  /** Names the column in the page's address. */
  key: string;
  header: string;
  /** What the column is searched and sorted by. It is shown too, unless there is a `cell`. */
  value?(row: Row): string | number;
  cell?(row: Row): ReactNode;
  /** The column's own columns in a CSV file, by header, where `value` would not do. */
  csv?: Record<string, (row: Row) => CsvCell>;
  /** For what this cluster does not use. A CSV file keeps it, so that its shape is the same everywhere. */
  isHidden?: boolean;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rowKey(row: Row): string;
  params: SearchParams;
  /** Shown when there is nothing to list. */
  empty: ReactNode;
  /** A leading minus sorts in descending order. */
  defaultSort?: string;
  /** Wraps the table, as in a form. */
  wrap?(table: ReactNode, shownRows: Row[]): ReactNode;
}

export function listQuery(params: SearchParams, defaultSort = ''): ListQuery {
  const sort = param(params, 'sort') ?? defaultSort;
  return {
    search: param(params, 'q') ?? '',
    sort: sort.replace(/^-/, ''),
    descending: sort.startsWith('-'),
    page: Number.parseInt(param(params, 'page') ?? '', 10) || 1,
  };
}

/** Searches, sorts and pages `rows` on the server. Only one page reaches the browser. */
export function DataTable<Row>({
  rows,
  ids,
  ...props
}: TableProps<Row> & Pick<Listing<Row>, 'ids'> & { rows: Row[] }) {
  const valued = props.columns.flatMap(({ key, value }) => (value ? [[key, value] as const] : []));
  const query = listQuery(props.params, props.defaultSort);
  const listing: Listing<Row> = {
    text: (row) =>
      valued
        .map(([, value]) => value(row))
        .filter((value) => typeof value === 'string')
        .join('\n'),
    ids,
    sortBy: Object.fromEntries(valued),
  };
  const allRows = () => matchingRows(rows, query, listing);
  return <PagedTable page={pageOf(rows, query, listing)} allRows={allRows} {...props} />;
}

interface PagedProps<Row> extends TableProps<Row> {
  page: Page<Row>;
  /** The rows of all pages, under the same search and sort. Called only for an export. */
  allRows?(): Row[] | Promise<Row[]>;
}

/** So many fit side by side on a phone. */
const FEW_COLUMNS = 3;

/** For a page of rows that the database has already chosen. */
export function PagedTable<Row>({ page, allRows, ...props }: PagedProps<Row>) {
  const { label, rowKey, params, empty, defaultSort, wrap = (table) => table } = props;
  const columns = props.columns.filter(({ isHidden }) => !isHidden);
  const query = listQuery(params, defaultSort);
  if (page.total === 0 && query.search === '') return empty;

  const kept = Object.fromEntries(Object.keys(params).map((key) => [key, param(params, key)]));
  const href = (changes: Record<string, string | number | null>) =>
    withQuery('', { ...kept, csv: null, ...changes });
  const table = (
    <TableFrame label={label} stacks={columns.length > FEW_COLUMNS}>
      <thead>
        <tr>
          {columns.map((column) => (
            <HeaderCell
              key={column.key}
              column={column}
              query={query}
              href={(sort) => href({ sort, page: null })}
            />
          ))}
        </tr>
      </thead>
      <tbody>
        {page.rows.map((row) => (
          <tr key={rowKey(row)}>
            {columns.map((column) => (
              <BodyCell key={column.key} column={column} row={row} />
            ))}
          </tr>
        ))}
      </tbody>
    </TableFrame>
  );

  return (
    <div className="space-y-2.5">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <SearchBox label={`Search ${label}`} text={query.search} />
        <div className="flex flex-wrap items-center gap-2">
          <Pager page={page} href={(number) => href({ page: number })} />
          {allRows && (
            <ButtonLink size="small" replace scroll={false} href={href({ csv: label })}>
              <CsvLabel />
            </ButtonLink>
          )}
          {allRows && param(params, 'csv') === label && (
            <CsvExport
              label={label}
              columns={props.columns}
              allRows={allRows}
              doneHref={href({})}
            />
          )}
        </div>
      </div>
      {page.total === 0 ? (
        <Empty title={`No ${label} match “${query.search}”.`} />
      ) : (
        wrap(table, page.rows)
      )}
    </div>
  );
}

/** The page itself answers an export, so it needs no route, and sees what the page may see. */
async function CsvExport<Row>(props: {
  label: string;
  columns: Column<Row>[];
  allRows(): Row[] | Promise<Row[]>;
  doneHref: string;
}) {
  const fields = props.columns.flatMap(({ header, value, csv }) =>
    Object.entries(csv ?? (value ? { [header]: value } : {})),
  );
  const rows = (await props.allRows()).map((row) => fields.map(([, read]) => read(row)));
  const headers = fields.map(([header]) => header);
  return <SaveCsvNow label={props.label} rows={[headers, ...rows]} doneHref={props.doneHref} />;
}

function HeaderCell<Row>({
  column,
  query,
  href,
}: {
  column: Column<Row>;
  query: ListQuery;
  href(sort: string): string;
}) {
  const { key, header } = column;
  if (!column.value) return <th scope="col">{header}</th>;
  const isSorted = query.sort === key;
  const order = query.descending ? 'descending' : 'ascending';
  const Arrow = query.descending ? ArrowDown : ArrowUp;
  return (
    <th scope="col" aria-sort={isSorted ? order : undefined}>
      <Link
        prefetch={false}
        scroll={false}
        href={href(isSorted && !query.descending ? `-${key}` : key)}
        className="inline-flex items-center gap-1 hover:text-ink"
      >
        {header}
        {isSorted && <Arrow aria-hidden className="size-3" />}
      </Link>
    </th>
  );
}

/** A table that scrolls sideways would squeeze a longer text to one word a line. */
const SHORT_TEXT = 24;

function BodyCell<Row>({ column, row }: { column: Column<Row>; row: Row }) {
  const value = column.value?.(row);
  const content = column.cell ? column.cell(row) : value;
  const isLong = [content, value].some(
    (text) => typeof text === 'string' && text.length > SHORT_TEXT,
  );
  return (
    <td
      data-label={column.header}
      className={isLong ? 'max-sm:col-span-full max-sm:min-w-48' : undefined}
    >
      {content}
    </td>
  );
}

export function Pager({
  page: { page, total },
  href,
}: {
  page: Pick<Page<unknown>, 'page' | 'total'>;
  href(page: number): string;
}) {
  if (total <= PAGE_SIZE) return null;
  const last = Math.min(total, page * PAGE_SIZE);
  return (
    <div className="flex items-center gap-2 text-xs text-muted">
      {formatNumber((page - 1) * PAGE_SIZE + 1)}–{formatNumber(last)} of {formatNumber(total)}
      {page > 1 && (
        <ButtonLink size="small" scroll={false} href={href(page - 1)}>
          Previous
        </ButtonLink>
      )}
      {last < total && (
        <ButtonLink size="small" scroll={false} href={href(page + 1)}>
          Next
        </ButtonLink>
      )}
    </div>
  );
}
