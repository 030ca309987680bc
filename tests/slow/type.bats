#!/usr/bin/env bats
# `type` against pahole, on every struct of a kernel and of 20 modules.
load ../lib

compare() { "$ROOT/tests/oracle/compare_pahole.py" "$DBGIDX" "$@"; }

@test "every struct in the DWARF of a vmlinux and of 20 modules is as pahole has it" {
	local module count=0
	use_kernel 6.12 cloud-amd64
	compare "$KERNEL/vmlinux" dwarf
	for module in $(find "$KERNEL/root/usr/lib/debug" -name '*.ko' | sort | awk 'NR % 50 == 0' |
		head -n 20); do
		compare "$module" dwarf -m "$(basename "$module" .ko)"
		count=$((count + 1))
	done
	((count == 20))
}

@test "so is every struct of a boot image, from its BTF" {
	KERNEL=$(real_kernel 6.12 cloud-amd64)
	fresh_cache
	dbgidx add "$KERNEL/vmlinuz"
	compare "$KERNEL/vmlinux" btf
}
