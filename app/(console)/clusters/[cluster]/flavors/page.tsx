import { clusterPage, openSheet, type PageProps } from '@/app/_server/pages';
import { ItemSheet } from '@/components/inventory/ItemSheet';
import { param, withQuery } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { ActionLink } from '@/components/ui/ActionLink';
import { PageHeader } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Tabs } from '@/components/ui/Tabs';
import { twoNodeVariant } from '@/lib/capacity/remedies';
import { byName } from '@/lib/model/collections';
import { PROPOSED_FLAVORS } from '@/lib/model/proposed-flavors';
import { count } from '@/lib/model/words';
import { formatEntitlementLevels } from '@/lib/scheduler/entitlement';
import { deleteFlavorAction, installFlavorsAction, saveFlavorAction } from './actions';
import { Catalog } from './Catalog';
import { Classes } from './Classes';
import { FlavorFields } from './FlavorFields';

export const metadata = { title: 'Flavors' };

export default async function FlavorsPage(props: PageProps<'cluster'>) {
  const { cluster, view, paths, query } = await clusterPage(props);
  const showsClasses = param(query, 'tab') === 'classes';
  const sheet = showsClasses ? null : await openSheet(cluster, 'flavors', query);
  const flavors = byName(view.flavors);
  const toSplit = flavors.get(param(query, 'split') ?? '');
  const flavor = sheet?.editing?.item ?? (toSplit && twoNodeVariant(toSplit));
  const missing = PROPOSED_FLAVORS.filter(({ name }) => !flavors.has(name));
  const levels = view.settings.entitlementLevels;
  const entitlementNotice = levels && (
    <Notice>
      Entitlement is on ({formatEntitlementLevels(levels)}). The shares derived from a flavor's
      level replace quota:cpu_shares.
    </Notice>
  );
  const tab = showsClasses ? 'classes' : undefined;
  return (
    <>
      <PageHeader
        title="Flavors"
        answer={`${count(flavors.size, 'flavor')} and ${count(view.classes.length, 'class', 'classes')}. A VM keeps its size when its flavor is edited, and follows the flavor's class and cap.`}
      >
        <ActionButton
          action={installFlavorsAction.bind(null, cluster)}
          confirmLabel="Install them"
          changesCloud={view.cloud?.hasCatalog}
          unavailable={missing.length === 0 ? 'The cluster has all of them.' : null}
        >
          Install the proposed flavors
        </ActionButton>
        <ActionLink
          needs="configure"
          tone="primary"
          href={withQuery(paths.flavors, { tab, new: '' })}
        >
          {showsClasses ? 'New class' : 'New flavor'}
        </ActionLink>
      </PageHeader>
      <Tabs
        label="Flavors"
        tabs={[
          { label: 'Catalog', href: paths.flavors, current: !showsClasses },
          {
            label: 'Classes',
            href: withQuery(paths.flavors, { tab: 'classes' }),
            current: showsClasses,
          },
        ]}
      />
      {entitlementNotice}
      {showsClasses ? <Classes view={view} query={query} /> : <Catalog view={view} query={query} />}
      {sheet && (
        <ItemSheet
          noun="flavor"
          {...sheet}
          defaultName={flavor?.name}
          closeHref={paths.flavors}
          save={saveFlavorAction.bind(null, cluster)}
          remove={deleteFlavorAction.bind(null, cluster)}
          consequence="No new VM can have it. If a VM has it now, it is retired instead."
        >
          {entitlementNotice}
          <FlavorFields view={view} flavor={flavor} />
        </ItemSheet>
      )}
    </>
  );
}
