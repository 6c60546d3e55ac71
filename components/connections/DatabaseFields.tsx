import {
  DEFAULT_API_DATABASE,
  DEFAULT_CELL_DATABASE,
  grantStatements,
} from '@/lib/formats/nova-database/query';
import type { AccessFacts } from '@/lib/model/connection-view';
import { Folded } from '../ui/Folded';
import { Checkbox, FieldGroup, FieldRow, TextField } from '../ui/fields';
import { CodeBlock } from '../ui/layout';

const ACCOUNT = "'headroom'@'%'";

export function DatabaseFields({ stored }: { stored: AccessFacts['database'] }) {
  const cells = stored?.cells.split(', ').map((entry) => entry.replace(/.*\//, ''));
  const statements = [
    `CREATE USER ${ACCOUNT} IDENTIFIED BY 'CHOOSE A PASSWORD' REQUIRE SSL;`,
    ...grantStatements(
      stored?.api ?? DEFAULT_API_DATABASE,
      cells ?? [DEFAULT_CELL_DATABASE],
      ACCOUNT,
    ),
  ];
  return (
    <FieldGroup title="Nova's database (optional)">
      <p className="text-muted">
        With a read-only account on its MariaDB or MySQL, each sync also reads the hosts' layouts,
        devices and cells, so that no files need collecting.
      </p>
      <FieldRow>
        <TextField
          name="databaseAddress"
          label="Database address"
          placeholder="None"
          defaultValue={stored?.address}
          hint="A host, or host:port. Clear it to delete the account."
        />
        <TextField name="databaseUser" label="Database user" defaultValue={stored?.user} />
        <TextField
          name="databasePassword"
          label="Database password"
          type="password"
          autoComplete="new-password"
          hint={stored && 'Leave it empty to keep the stored one.'}
        />
      </FieldRow>
      <FieldRow>
        <TextField
          name="apiDatabase"
          label="API database"
          placeholder={DEFAULT_API_DATABASE}
          defaultValue={stored?.api}
        />
        <TextField
          name="cellDatabases"
          label="Cell databases"
          placeholder={DEFAULT_CELL_DATABASE}
          defaultValue={stored?.cells}
          hint="All but cell0. One on another server is host:port/name."
        />
      </FieldRow>
      <Checkbox
        name="databaseWithoutTls"
        label="Without TLS"
        defaultChecked={stored?.usesTls === false}
        hint="Otherwise the server's certificate is verified, by the private CA above too."
      />
      <Folded summary="The statements that make the account">
        <CodeBlock>{statements.join('\n')}</CodeBlock>
      </Folded>
    </FieldGroup>
  );
}
