import { load } from '@/app/_server/doors';
import type { PageProps } from '@/app/_server/pages';
import { ActionButton } from '@/components/ui/ActionButton';
import { AutoRefresh } from '@/components/ui/AutoRefresh';
import { ButtonLink } from '@/components/ui/Button';
import { type Column, DataTable } from '@/components/ui/DataTable';
import { Badge, Empty, PageHeader, Section, TableFrame, TableHead } from '@/components/ui/layout';
import { Time } from '@/components/ui/Time';
import { count } from '@/lib/model/words';
import {
  type DeliveryView,
  type DestinationView,
  listDeliveries,
  listDestinations,
} from '@/lib/services/alerts/destinations';
import { hasMailServer } from '@/lib/services/notifications/mail';
import { deleteDestinationAction, testDestinationAction } from './actions';
import { NewDestination } from './NewDestination';

export const metadata = { title: 'Webhooks and mail' };

const HERE = '/alerts/webhooks';
const MOST_LOGGED = 1000;

export default async function WebhooksPage({ searchParams }: PageProps) {
  const query = await searchParams;
  const destinations = await load(listDestinations);
  const deliveries = await load((actor) =>
    listDeliveries(actor, { after: undefined, take: MOST_LOGGED }),
  );
  const byMail = hasMailServer() ? 'and by mail' : 'and by mail once HEADROOM_SMTP_URL is set';
  return (
    <>
      <PageHeader
        title="Webhooks and mail"
        answer={`${destinations.length > 0 ? `Every alert goes to ${count(destinations.length, 'address', 'addresses')}.` : 'No address has been added.'} Operators and administrators get alerts at the bell, ${byMail}.`}
      >
        <ButtonLink tone="primary" href={`${HERE}?new`}>
          Add an address
        </ButtonLink>
      </PageHeader>
      {destinations.length > 0 && (
        <TableFrame label="Addresses" stacks>
          <TableHead headers={['Name', 'Address', 'State', 'Action']} />
          <tbody>
            {destinations.map((destination) => (
              <DestinationRow key={destination.id} {...destination} />
            ))}
          </tbody>
        </TableFrame>
      )}
      <Section
        title="Delivery log"
        note="A message that does not arrive is tried again for 7 days, and the later ones wait behind it."
      >
        <DataTable
          label="deliveries"
          rows={deliveries}
          params={query}
          rowKey={({ id }) => String(id)}
          columns={LOG_COLUMNS}
          empty={
            <Empty title="Nothing has been sent yet." text="Add an address, and send it a test." />
          }
        />
      </Section>
      {'new' in query ? <NewDestination closeHref={HERE} /> : <AutoRefresh everyMs={10_000} />}
    </>
  );
}

function DestinationRow({ id, name, kind, shownAddress, pending, error }: DestinationView) {
  return (
    <tr>
      <td className="font-medium">{name}</td>
      <td data-label="Address">{kind === 'webhook' ? `${shownAddress}/…` : shownAddress}</td>
      <td data-label="State" className="max-sm:col-span-full">
        {error && <Badge tone="bad">Failing</Badge>} {error}{' '}
        {pending > 0 ? `${count(pending, 'message waits', 'messages wait')}.` : 'Nothing waits.'}
      </td>
      <td className="max-sm:col-span-full">
        <div className="flex gap-1.5">
          <ActionButton size="small" action={testDestinationAction.bind(null, id)}>
            Send a test
          </ActionButton>
          <ActionButton
            size="small"
            tone="danger"
            action={deleteDestinationAction.bind(null, id)}
            confirm={{
              title: `Delete ${name}?`,
              text: 'It gets no more alerts, not even those that wait for it.',
            }}
          >
            Delete
          </ActionButton>
        </div>
      </td>
    </tr>
  );
}

const STATES = {
  pending: ['Waiting', 'warn'],
  delivered: ['Delivered', 'good'],
  failed: ['Failed', 'bad'],
} as const;

const LOG_COLUMNS: Column<DeliveryView>[] = [
  {
    key: 'at',
    header: 'When',
    value: ({ createdAt }) => createdAt.toISOString(),
    cell: ({ createdAt }) => <Time at={createdAt} />,
  },
  { key: 'to', header: 'To', value: ({ to }) => to },
  { key: 'title', header: 'Message', value: ({ title }) => title },
  {
    key: 'state',
    header: 'State',
    value: ({ state, error }) => `${STATES[state][0]} ${error ?? ''}`.trim(),
    cell: ({ state, error }) => (
      <>
        <Badge tone={STATES[state][1]}>{STATES[state][0]}</Badge> {error}
      </>
    ),
  },
  { key: 'tries', header: 'Tries', value: ({ tries }) => tries },
];
