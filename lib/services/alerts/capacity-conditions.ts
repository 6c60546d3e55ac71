import { downHostOf } from '@/lib/capacity/down-hosts';
import { daysLeftIn } from '@/lib/capacity/forecast/forecast';
import { labelOfPool } from '@/lib/capacity/forecast/pools';
import { describeEnd, describeRoom } from '@/lib/capacity/forecast/words';
import { describeLimits } from '@/lib/capacity/report-words';
import type { Condition } from '@/lib/model/alert';
import { ownValue } from '@/lib/model/collections';
import { MINUTE_MS } from '@/lib/model/dates';
import { DOWN_HOST_FIX, describeDownHosts } from '@/lib/model/vm-status';
import { count, listNames } from '@/lib/model/words';
import { runtime } from '@/lib/platform/runtime';
import { SYSTEM } from '../access';
import { BOOT_MINUTES } from '../operations/host-status';
import { viewCapacity } from '../queries/capacity';
import { glanceAtFindings } from '../queries/findings';
import { forecastFor } from '../usage/forecast';
import type { Watch } from './watch';

/** One that is waking from standby has a while to answer. */
export const downHosts: Watch = async ({ row, state }) => {
  const booting = await runtime().db.host.findMany({
    where: { clusterId: row.id, wokenAt: { gt: new Date(Date.now() - BOOT_MINUTES * MINUTE_MS) } },
    select: { name: true },
  });
  return state.hosts.flatMap((host): Condition[] => {
    const { name, spec } = host;
    const vms = downHostOf(host)?.vmNames ?? [];
    if (spec.status !== 'down' && vms.length === 0) return [];
    if (booting.some((each) => each.name === name)) return [];
    const about = { subject: name, path: `hosts/${encodeURIComponent(name)}` };
    if (vms.length === 0) return [{ ...about, title: `${name} is down`, text: 'It runs no VM.' }];
    const text = `${listNames(vms)} may have stopped. ${DOWN_HOST_FIX}`;
    return [{ ...about, title: describeDownHosts([name], vms.length), text }];
  });
};

/** A host that is down has an alert of its own. A finding ends only once it is ruled out. */
export const seriousFindings: Watch = async ({ row }, { open }) => {
  const { findings, clear } = await glanceAtFindings(SYSTEM, row.name);
  const found = findings
    .filter(({ id, severity }) => severity === 'serious' && id !== 'vms-on-down-host')
    .map(({ id, title, evidence, fix }) => ({
      subject: id,
      title,
      text: `It concerns ${listNames([...new Set(evidence.map(({ name }) => name))], 5)}. ${fix}`,
      path: 'findings',
    }));
  const isSettled = ({ subject }: Condition) =>
    [...findings, ...clear].some(({ id }) => id === subject);
  return [...found, ...open.filter((each) => !isSettled(each))];
};

/** A VM in flight holds two places, and unknown hosts may have room. Then nothing begins or ends. */
export const fewSlots: Watch = async ({ row, state }, { rules, open }) => {
  const inFlight = await runtime().db.operation.count({
    where: { clusterId: row.id, kind: 'migrate', finishedAt: null, outcomeUnknown: false },
  });
  if (inFlight > 0) return open;
  const { flavors } = await viewCapacity(SYSTEM, row.name);
  return flavors.flatMap((room): Condition | Condition[] => {
    const { name, problem, suitedHosts, unknownHosts } = room;
    const slots = room.slots + room.setAsideSlots;
    const least = ownValue(rules.leastSlotsByFlavor, name) ?? rules.leastSlots;
    if (problem || slots >= least) return [];
    const standing = open.filter(({ subject }) => subject === name);
    const isOnOffer =
      suitedHosts > 0 || slots > 0 || state.hosts.some(({ used }) => used.flavors.has(name));
    if (unknownHosts > 0 || !isOnOffer) return standing;
    return {
      subject: name,
      title: `${name} has ${slots === 0 ? 'no slot' : count(slots, 'slot')} left`,
      text: `The threshold is ${least}. ${describeLimits(room)}`,
      path: `fit?${new URLSearchParams({ flavor: name })}`,
    };
  });
};

/** An estimate wanders, so an alert ends only once it is this much further off. */
const LEEWAY = 1.25;

export const runningOut: Watch = async (cluster, { rules, open }) => {
  const { scopes } = await forecastFor(cluster);
  const told = new Set<string>();
  return scopes.flatMap((scope): Condition | Condition[] => {
    const [pool] = scope.pools;
    const subject = `${scope.kind} ${scope.name}`.trim();
    const standing = open.filter((each) => each.subject === subject);
    // To have run out is no relief.
    if (!pool || pool.room === 0 || scope.isPartlyKnown) return standing;
    const days = daysLeftIn(scope) ?? Infinity;
    if (days > rules.forecastDays) return days > LEEWAY * rules.forecastDays ? [] : standing;
    // A cluster's only GPUs are also those of an aggregate and of a flavor, and are one shortage.
    const shortage = `${pool.pool} ${pool.room} ${days}`;
    if (told.has(shortage)) return standing;
    told.add(shortage);
    return {
      subject,
      title: describeEnd(scope, pool),
      text: `Room left in ${labelOfPool(pool.pool)}: ${describeRoom(scope, pool)}. The report says what to buy.`,
      path: 'report',
    };
  });
};
