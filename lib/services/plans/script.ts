import { quote } from 'shell-quote';
import { invalid } from '@/lib/model/errors';
import type { Goal, Plan, Step } from '@/lib/planner/plan';
import { notesOf, summaryOf } from '@/lib/planner/review/plan-text';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';

/** No name appears in a comment or inside other text: each is one quoted argument. */
const PREAMBLE = String.raw`#!/bin/sh
# Written by Headroom. It needs the openstack client, signed in as an administrator.
# The steps run one at a time, and the script stops as soon as a VM is not where the plan has it.
set -eu

# Nova's scheduler checks a named host from 2.30, and a cold migration can name one from 2.56.
export OS_COMPUTE_API_VERSION=2.56

say() { printf '%s\n' "$1"; }

stop() {
  say "Stopped at step $step: $1" >&2
  exit 1
}

read_field() {
  found=$(openstack server show -f value -c "$1" "$vm") || stop "$vm could not be read."
}

expect_host() {
  read_field OS-EXT-SRV-ATTR:host
  [ "$found" = "$1" ] || stop "$vm is on $found, not on $1. Plan again."
}

begin() {
  step=$1 vm=$2 from=$3 to=$4
  say "Step $step: $vm from $from to $to"
  expect_host "$from"
}

# Nova would otherwise go on sending new servers to a host that is being drained.
disable() {
  openstack compute service set --disable --disable-reason 'Drained by a Headroom plan' "$1" nova-compute ||
    { say "$1 could not be disabled, so nothing was moved." >&2; exit 1; }
  say "$1 is disabled, and stays so until you enable it."
}

status=0
expect_empty() {
  if ! found=$(openstack server list --all-projects --host "$1" -f value -c ID); then
    say "$1 could not be read, so it may not be empty." >&2
    status=1
  elif [ -n "$found" ]; then
    say "$1 is not empty. It still has: $found" >&2
    status=1
  else
    say "$1 is empty."
  fi
}

# live STEP VM FROM TO
live() {
  begin "$@"
  openstack server migrate --live-migration --host "$to" --wait "$vm" || stop "the migration failed."
  expect_host "$to"
}

# cold STEP VM FROM TO
cold() {
  begin "$@"
  openstack server migrate --host "$to" --wait "$vm" || stop "the migration failed."
  expect_host "$to"
  # The source is held until the migration is confirmed, which a cloud may do by itself.
  read_field status
  if [ "$found" = VERIFY_RESIZE ]; then
    openstack server migration confirm "$vm" || stop "the migration could not be confirmed."
    read_field status
  fi
  polls=0
  while [ "$found" = VERIFY_RESIZE ] && [ $((polls += 1)) -le 150 ]; do
    sleep 2
    read_field status
  done
  case $found in ACTIVE | SHUTOFF) ;; *) stop "$vm is in the state $found." ;; esac
}
`;

/** A POSIX script that carries a plan out. It ends with status 1 if the plan falls short of its goal. */
export function scriptFor(state: ClusterState, goal: Goal, plan: Plan): string {
  const reachesGoal = plan.verdict === 'optimal' || plan.verdict === 'feasible';
  const drained = goal.kind === 'drain' ? goal.hosts : [];
  return [
    PREAMBLE,
    quote(['say', summaryOf(state, goal, plan)]),
    ...drained.map((host) => command('disable', host)),
    ...plan.steps.map((step, index) => commandFor(state, step, String(index + 1))),
    ...notesOf(state, plan).map((note) => quote(['say', note])),
    ...(plan.emptyHosts ?? []).map((host) => command('expect_empty', host)),
    reachesGoal ? 'exit $status' : 'exit 1',
  ].join('\n');
}

function commandFor(state: ClusterState, { vmId, from, to, cold }: Step, number: string): string {
  const vm = state.vm(vmId);
  if (!from) return quote(['say', `Step ${number} is yours: start ${vm.name} on ${to.host}.`]);
  return command(cold ? 'cold' : 'live', number, vm.cloudId ?? vm.id, from.host, to.host);
}

function command(name: string, ...names: string[]): string {
  const optionLike = names.find((each) => each.startsWith('-'));
  if (optionLike)
    throw invalid(`No script is written: openstack would read ${optionLike} as an option.`);
  return quote([name, ...names]);
}
