import { withQuery } from '../paths';
import { TextLink } from '../ui/Button';
import type { Column } from '../ui/DataTable';

/** The first column of a list whose items open in a side form. */
export function nameColumn(header: string, listPath: string): Column<{ name: string }> {
  return {
    key: 'name',
    header,
    value: ({ name }) => name,
    cell: ({ name }) => (
      <TextLink scroll={false} href={withQuery(listPath, { edit: name })}>
        {name}
      </TextLink>
    ),
  };
}
