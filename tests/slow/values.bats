#!/usr/bin/env bats
# Values and hits on the kernels, and with the samples, that `make test` has no time for.
load ../lib
load ../values

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "a workload's known values show on 5.10 and 7.3 arm64" {
	shows_known_values aarch64-linux-gnu-gcc 7.3 cloud-arm64
	# This one lacks CONFIG_KALLSYMS_ALL, so a probe cannot name a global.
	sed '/^dm_mod:dm_create /s/ \([a-z_]\+=\)/ ?\1/g' "$EXPECTED" >expected
	EXPECTED=expected shows_known_values aarch64-linux-gnu-gcc 5.10 cloud-arm64
}

@test "a sample of sites satisfies the invariants on 5.10 and 7.3" {
	local kernel
	for kernel in {5.10,7.3}/cloud-{amd64,arm64}; do
		use_kernel "${kernel%/*}" "${kernel#*/}"
		"$ROOT/scripts/check-values" "$KERNEL/vmlinuz" --sample 2000
	done
}

@test "a sample of sites satisfies the invariants on the clang kernel" {
	KERNEL=$("$ROOT/scripts/build-clang-kernel")
	fresh_cache
	dbgidx add "$KERNEL/root"
	"$ROOT/scripts/check-values" "$KERNEL/vmlinuz" --sample 2000
}

@test "an inlined function with duplicated entries is hit as often as its caller calls it" {
	use_kernel 6.12 cloud-amd64
	"$ROOT/tests/oracle/count_hits.py" "$DBGIDX" "$ORACLES/libdw_instances" "$KERNEL" \
		"$("$ROOT/scripts/get-source" 6.12)" "$DBGIDX_CACHE"
}
