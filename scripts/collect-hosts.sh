#!/bin/sh
# Collects over ssh what Nova's API does not tell, as one archive for Headroom's Import page.
# It changes nothing on a host. Files are filtered there, so no password leaves it.
set -eu

usage() {
  cat >&2 <<'TEXT'
Usage: collect-hosts.sh [-s SCHEDULER_HOST] [-o ARCHIVE] HOST...

  -s  A host that runs nova-scheduler, for its filters and multipliers
  -o  The archive to write (default: headroom-hosts.tar.gz)

  SSH        default: ssh -o BatchMode=yes -o ConnectTimeout=10
  SUDO       default: sudo -n     (set it empty when you log in as root)
  VIRSH      default: virsh --readonly --connect qemu:///system
  NOVA_CONF  default: /etc/nova/nova.conf /etc/nova/nova-compute.conf /etc/nova/nova.conf.d/*.conf
TEXT
  exit 2
}

SSH=${SSH:-ssh -o BatchMode=yes -o ConnectTimeout=10}
SUDO=${SUDO-sudo -n}
VIRSH=${VIRSH:-virsh --readonly --connect qemu:///system}
NOVA_CONF=${NOVA_CONF:-/etc/nova/nova.conf /etc/nova/nova-compute.conf /etc/nova/nova.conf.d/*.conf}

# The options that Headroom reads, and no others.
OPTIONS='
  cpu_dedicated_set cpu_shared_set vcpu_pin_set cpu_priority_mix_enable
  cpu_power_management cpu_power_management_strategy
  scheduler_default_filters scheduler_weight_classes scheduler_host_subset_size
  cpu_allocation_ratio ram_allocation_ratio disk_allocation_ratio
  initial_cpu_allocation_ratio initial_ram_allocation_ratio initial_disk_allocation_ratio
  reserved_host_cpus reserved_host_memory_mb reserved_host_disk_mb reserved_huge_pages
  compute_unit_per_core compute_units_per_core packing_host_numa_cells_allocation_strategy
  enabled_filters weight_classes ram_weight_multiplier cpu_weight_multiplier
  disk_weight_multiplier io_ops_weight_multiplier num_instances_weight_multiplier
  soft_affinity_weight_multiplier soft_anti_affinity_weight_multiplier
  max_instances_per_host max_io_ops_per_host host_subset_size limit_tenants_to_placement_aggregate
  placement_aggregate_required_for_tenants enable_isolated_aggregate_filtering
  query_placement_for_image_type_support image_metadata_prefilter
  query_placement_for_routed_network_aggregates disable_fallback_pcpu_query
  hypervisor_version_weight_multiplier pci_weight_multiplier build_failure_weight_multiplier
  skip_hypervisor_version_check_on_lm allow_resize_to_same_host
  cpu_mode cpu_model cpu_models alias
'

# The three functions below print a script for the host to run.

capabilities() {
  echo "$VIRSH capabilities"
}

nova_conf() {
  cat <<SCRIPT
set --
for file in $NOVA_CONF; do
  if [ -e "\$file" ]; then set -- "\$@" "\$file"; fi
done
if [ \$# -eq 0 ]; then echo "No nova.conf found: set NOVA_CONF." >&2; exit 1; fi
echo '[compute]'
awk -v options=' $(printf '%s' "$OPTIONS" | tr '\n' ' ') ' '
  { sub(/[#;\r].*/, "") }
  /^\[/ { print; kept = 0; next }
  kept && key == "alias" && /^[ \t]/ { print; next }
  /^[ \t]+[A-Za-z0-9_.,^ -]+\$/ { if (kept) print; next }
  { key = \$0; sub(/[ \t]*[=:].*/, "", key) }
  /./ { kept = key ~ /^[a-z_]+\$/ && index(options, " " key " "); if (kept) print }
' "\$@"
SCRIPT
}

domains() {
  cat <<SCRIPT
uuids=\$($VIRSH list --all --uuid) || exit 1
for uuid in \$uuids; do $VIRSH dumpxml "\$uuid"; done | grep -E \\
  -e '^</?domain[ >]' \\
  -e '^  </?(name|uuid|vcpu|vcpus|cputune|numatune|memoryBacking|resource)[ >/]' \\
  -e '^    +</?(vcpu|vcpupin|emulatorpin|memnode|hugepages|page|partition)[ >/]' \\
  -e '^    <memory [^>]*nodeset=' || true
SCRIPT
}

# run_on HOST FUNCTION FILE
run_on() {
  # SSH is a command with its options, so it is split on purpose.
  # shellcheck disable=SC2086
  "$2" | $SSH "$1" "$SUDO sh -s" >"$3"
}

collect_host() {
  mkdir -p "$2/domains" &&
    run_on "$1" capabilities "$2/capabilities.xml" &&
    run_on "$1" nova_conf "$2/nova.conf" &&
    run_on "$1" domains "$work/domains" &&
    (cd "$2/domains" && awk '/^<domain/ { close(file); file = ++n ".xml" } { print > file }' "$work/domains")
}

collect_scheduler() {
  mkdir -p "$2" && run_on "$1" nova_conf "$2/nova.conf"
}

# collect FUNCTION HOST FOLDER: a host that fails is named and left out, and the rest go on.
collect() {
  echo "$2" >&2
  if ! "$1" "$2" "$work/files/$3"; then
    rm -rf "$work/files/${3:?}"
    failed="$failed $2"
  fi
}

scheduler=
archive=headroom-hosts.tar.gz
while getopts s:o:h flag; do
  case $flag in
    s) scheduler=$OPTARG ;;
    o) archive=$OPTARG ;;
    *) usage ;;
  esac
done
shift $((OPTIND - 1))
[ $# -gt 0 ] || [ -n "$scheduler" ] || usage

for host in ${scheduler:+"$scheduler"} "$@"; do
  case $host in
    '' | [-.]* | *@ | *@.* | *[!A-Za-z0-9_.@:-]*) echo "This is not a host's name: $host" >&2; exit 2 ;;
  esac
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/files"
failed=

[ -z "$scheduler" ] || collect collect_scheduler "$scheduler" scheduler
for host in "$@"; do collect collect_host "$host" "hosts/${host##*@}"; done

tar -czf "$archive" -C "$work/files" .
echo "Wrote $archive. Drop it on Headroom's Import page." >&2
if [ -n "$failed" ]; then
  echo "These hosts failed, and are left out:$failed" >&2
  exit 1
fi
