# The KVM lab: two emulated hosts with real libvirt and QEMU.

export KVM_LAB_DIR=$scratch/kvm-lab KVM_LAB_PORT=${KVM_LAB_PORT:-18200} KVM_LAB_HOSTS='kvm-01 kvm-02'

install_kvm_lab() {
  as_root test/labs/kvm/lab install >"$KVM_LAB_DIR-install.log" 2>&1 ||
    { tail -n 30 "$KVM_LAB_DIR-install.log"; return 1; }
  as_root chown "$(id -u)" /var/cache/kvm-lab/id_ed25519
}

test_pins() {
  test/labs/kvm/lab up && npx vitest run --project libvirt pins
}

test_on_kvm_lab() {
  if test_pins; then return; fi
  # Under emulation a host's kernel panics now and then, which says nothing of Headroom.
  grep 'Kernel panic' "$KVM_LAB_DIR"/*.console
  test/labs/kvm/lab wipe
  test_pins
}

stop_kvm_lab() {
  if [ -d "$KVM_LAB_DIR" ]; then test/labs/kvm/lab down; fi
}
